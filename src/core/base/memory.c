#include "core/base/memory.h"

#include <stdarg.h>
#include <string.h>

#include "core/base/arithmetic.h"
#include "core/base/buffer.h"
#include "core/base/scope.h"

struct ArenaBlock {
    struct ArenaBlock *older;
    size_t used, capacity;
    char bytes[];
};

void *memory_adopt(void *memory)
{
    if (!memory)
        scope_out_of_memory();
    scope_hold(memory, free);
    return memory;
}

void memory_free(void *memory)
{
    if (memory)
        scope_drop(memory, free);
    free(memory);
}

void *memory_alloc(size_t size)
{
    return memory_adopt(malloc(MAX(size, 1)));
}

void *memory_zeroed(size_t count, size_t size)
{
    return memory_adopt(calloc(MAX(count, 1), size));
}

void *memory_resize(void *memory, size_t count, size_t size)
{
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes))
        scope_out_of_memory();
    /* Dropped first: once it has moved, another thread may be given its address. */
    if (memory)
        scope_drop(memory, free);
    void *resized = realloc(memory, MAX(bytes, 1));
    if (!resized)
        free(memory);
    return memory_adopt(resized);
}

static char *terminated_copy(char *copy, const void *bytes, size_t size)
{
    if (size > 0)
        memcpy(copy, bytes, size);
    copy[size] = '\0';
    return copy;
}

char *string_copy(const char *text)
{
    return string_copy_bytes(text, strlen(text));
}

char *string_copy_bytes(const void *bytes, size_t size)
{
    return terminated_copy(memory_alloc(size + 1), bytes, size);
}

char *string_format(const char *format, ...)
{
    Buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    return buffer_take_text(&text);
}

char *arena_copy(Arena *arena, const char *text)
{
    return arena_copy_bytes(arena, text, strlen(text));
}

char *arena_copy_bytes(Arena *arena, const void *bytes, size_t size)
{
    struct ArenaBlock *block = arena->newest;
    if (!block || block->capacity - block->used <= size) {
        const size_t capacity = MAX(size + 1, KIB(16));
        block = memory_alloc(sizeof *block + capacity);
        *block = (struct ArenaBlock){.older = arena->newest, .capacity = capacity};
        arena->newest = block;
    }
    char *copy = block->bytes + block->used;
    block->used += size + 1;
    return terminated_copy(copy, bytes, size);
}

void arena_free(Arena *arena)
{
    while (arena->newest) {
        struct ArenaBlock *block = arena->newest;
        arena->newest = block->older;
        memory_free(block);
    }
}
