/*
 * Allocation that does not return if it fails: core/base/scope.h says what happens then. Check a
 * size that comes from input against a limit before asking for it.
 */
#ifndef SHIPDIFF_CORE_BASE_MEMORY_H
#define SHIPDIFF_CORE_BASE_MEMORY_H

#include <stddef.h>
#include <stdlib.h>

#include "core/base/attributes.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define KIB(count) ((size_t)(count) << 10)
#define MIB(count) ((size_t)(count) << 20)

NEVER_NULL void *memory_alloc(size_t size);
NEVER_NULL void *memory_zeroed(size_t count, size_t size);
NEVER_NULL void *memory_resize(void *memory, size_t count, size_t size);
/* Takes over what a library has from malloc; NULL means that it ran out. */
NEVER_NULL void *memory_adopt(void *memory);
/* Code that never runs in a scope, as the studio's does not, may call free instead. */
void memory_free(void *memory);

NEVER_NULL char *string_copy(const char *text);
NEVER_NULL char *string_copy_bytes(const void *bytes, size_t size);
PRINTF_LIKE(1, 2) NEVER_NULL char *string_format(const char *format, ...);

/* Strings that live, and stay in place, until they are freed together. Starts zeroed. */
typedef struct {
    struct ArenaBlock *newest;
} Arena;

NEVER_NULL char *arena_copy(Arena *arena, const char *text);
NEVER_NULL char *arena_copy_bytes(Arena *arena, const void *bytes, size_t size);
void arena_free(Arena *arena);

#endif
