#ifndef SHIPDIFF_CORE_BASE_ATTRIBUTES_H
#define SHIPDIFF_CORE_BASE_ATTRIBUTES_H

#define MUST_CHECK __attribute__((warn_unused_result))
#define NEVER_NULL __attribute__((returns_nonnull))
#define PRINTF_LIKE(pattern, first) __attribute__((format(printf, pattern, first)))

#endif
