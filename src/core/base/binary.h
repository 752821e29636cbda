/* Integers in binary formats. A width is 1 to 8 bytes; a varint is unsigned LEB128. */
#ifndef SHIPDIFF_CORE_BASE_BINARY_H
#define SHIPDIFF_CORE_BASE_BINARY_H

#include <stdbool.h>

#include "core/base/buffer.h"

static inline uint64_t binary_load_le(const uint8_t *bytes, size_t width)
{
    uint64_t value = 0;
    for (size_t i = 0; i < width; i++)
        value |= (uint64_t)bytes[i] << (8 * i);
    return value;
}

static inline void binary_store_le(uint8_t *bytes, size_t width, uint64_t value)
{
    for (size_t i = 0; i < width; i++)
        bytes[i] = (uint8_t)(value >> (8 * i));
}

static inline uint64_t binary_load_be(const uint8_t *bytes, size_t width)
{
    uint64_t value = 0;
    for (size_t i = 0; i < width; i++)
        value = value << 8 | bytes[i];
    return value;
}

static inline void binary_store_be(uint8_t *bytes, size_t width, uint64_t value)
{
    for (size_t i = 0; i < width; i++)
        bytes[i] = (uint8_t)(value >> (8 * (width - 1 - i)));
}

/* The first multiple of `alignment` that is not below `offset`. */
static inline uint64_t binary_aligned(uint64_t offset, uint64_t alignment)
{
    return (offset + alignment - 1) / alignment * alignment;
}

void binary_append_le(Buffer *buffer, size_t width, uint64_t value);
void binary_append_be(Buffer *buffer, size_t width, uint64_t value);
void binary_append_varint(Buffer *buffer, uint64_t value);
void binary_append_signed(Buffer *buffer, int64_t value);

/* Reads from memory. A read past the end yields 0 or NULL and sets `overrun`: check it once. */
typedef struct {
    const uint8_t *bytes;
    size_t size, at;
    bool overrun;
} Cursor;

static inline const uint8_t *cursor_bytes(Cursor *cursor, uint64_t size)
{
    if (cursor->overrun || !cursor->bytes || size > cursor->size - cursor->at) {
        cursor->overrun = true;
        return NULL;
    }
    cursor->at += size;
    return cursor->bytes + cursor->at - size;
}

static inline uint64_t cursor_le(Cursor *cursor, size_t width)
{
    const uint8_t *bytes = cursor_bytes(cursor, width);
    return bytes ? binary_load_le(bytes, width) : 0;
}

uint64_t cursor_be(Cursor *cursor, size_t width);
uint64_t cursor_varint(Cursor *cursor);
int64_t cursor_signed(Cursor *cursor);
/* Text that ends in a NUL, within the cursor's bytes; "" on overrun. */
NEVER_NULL const char *cursor_text(Cursor *cursor);

#endif
