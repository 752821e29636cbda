/* Arithmetic on integers of any one type. The macros evaluate their arguments more than once. */
#ifndef SHIPDIFF_CORE_BASE_ARITHMETIC_H
#define SHIPDIFF_CORE_BASE_ARITHMETIC_H

/* Some libraries' headers bring the same two. */
#undef MIN
#undef MAX
#define MIN(left, right) ((left) < (right) ? (left) : (right))
#define MAX(left, right) ((left) > (right) ? (left) : (right))

#define DIVIDE_UP(amount, unit) (((amount) + ((unit)-1)) / (unit))

#endif
