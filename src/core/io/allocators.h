/* zlib and liblzma take their memory from core/base/memory.h, so it never fails them. */
#ifndef SHIPDIFF_CORE_IO_ALLOCATORS_H
#define SHIPDIFF_CORE_IO_ALLOCATORS_H

#include <stddef.h>

#include "core/base/memory.h"

static inline void *allocator_take(void *unused, size_t count, size_t size)
{
    (void)unused;
    return memory_resize(NULL, count, size);
}

static inline void *allocator_take_for_zlib(void *unused, unsigned count, unsigned size)
{
    return allocator_take(unused, count, size);
}

static inline void allocator_give_back(void *unused, void *memory)
{
    (void)unused;
    memory_free(memory);
}

/* For the initialisers of a z_stream and of an lzma_allocator. */
#define ZLIB_ALLOCATOR .zalloc = allocator_take_for_zlib, .zfree = allocator_give_back
#define LZMA_ALLOCATOR .alloc = allocator_take, .free = allocator_give_back

#endif
