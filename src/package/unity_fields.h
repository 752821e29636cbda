/* The fields of Unity's formats, read through a Cursor: on overrun they are 0 or "". */
#ifndef SHIPDIFF_PACKAGE_UNITY_FIELDS_H
#define SHIPDIFF_PACKAGE_UNITY_FIELDS_H

#include <string.h>

#include "base/binary.h"

static inline uint64_t unity_take_be(Cursor *cursor, size_t width)
{
    const uint8_t *bytes = cursor_bytes(cursor, width);
    uint64_t value = 0;
    for (size_t i = 0; bytes && i < width; i++)
        value = value << 8 | bytes[i];
    return value;
}

/* Text that ends in a NUL. It points into the cursor's bytes. */
static inline const char *unity_take_text(Cursor *cursor)
{
    const size_t left = cursor->size - cursor->at;
    const size_t size =
        left > 0 && !cursor->overrun ? strnlen((const char *)cursor->bytes + cursor->at, left) : 0;
    const uint8_t *text = cursor_bytes(cursor, size + 1);
    return text ? (const char *)text : "";
}

static inline uint64_t unity_aligned(uint64_t offset, uint64_t alignment)
{
    return (offset + alignment - 1) / alignment * alignment;
}

#endif
