#ifndef SHIPDIFF_CORE_BASE_ATTRIBUTES_H
#define SHIPDIFF_CORE_BASE_ATTRIBUTES_H

#define MUST_CHECK __attribute__((warn_unused_result))
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define NEVER_NULL __attribute__((returns_nonnull))
/* To gcc, a plain `printf` is the target's own dialect, which may lack %zu. clang has only one. */
#ifdef __clang__
#define PRINTF_LIKE(pattern, first) __attribute__((format(printf, pattern, first)))
#else
#define PRINTF_LIKE(pattern, first) __attribute__((format(gnu_printf, pattern, first)))
#endif

#endif
