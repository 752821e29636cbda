/* Sorting indices by what they stand for, which qsort cannot do without a global. */
#ifndef SHIPDIFF_CORE_BASE_SORT_H
#define SHIPDIFF_CORE_BASE_SORT_H

#include <stddef.h>
#include <stdint.h>

/* Below, at or above 0, as for qsort. */
typedef int IndexOrder(uint32_t left, uint32_t right, const void *context);

/* Indices that tie keep their order, so the result is the same on every system. */
void sort_indices(uint32_t *indices, size_t count, IndexOrder *order, const void *context);

#endif
