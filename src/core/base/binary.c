#include "core/base/binary.h"

#include <string.h>

void binary_append_le(Buffer *buffer, size_t width, uint64_t value)
{
    binary_store_le(buffer_extend(buffer, width), width, value);
}

void binary_append_be(Buffer *buffer, size_t width, uint64_t value)
{
    binary_store_be(buffer_extend(buffer, width), width, value);
}

void binary_append_varint(Buffer *buffer, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        buffer_append_byte(buffer, (uint8_t)(value | 0x80));
    buffer_append_byte(buffer, (uint8_t)value);
}

void binary_append_signed(Buffer *buffer, int64_t value)
{
    const uint64_t doubled = (uint64_t)value << 1;
    binary_append_varint(buffer, value < 0 ? ~doubled : doubled);
}

uint64_t cursor_be(Cursor *cursor, size_t width)
{
    const uint8_t *bytes = cursor_bytes(cursor, width);
    return bytes ? binary_load_be(bytes, width) : 0;
}

uint64_t cursor_varint(Cursor *cursor)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        const uint64_t byte = cursor_le(cursor, 1);
        value |= (byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    cursor->overrun = true;
    return 0;
}

int64_t cursor_signed(Cursor *cursor)
{
    const uint64_t folded = cursor_varint(cursor);
    return (int64_t)((folded & 1) ? ~(folded >> 1) : folded >> 1);
}

const char *cursor_text(Cursor *cursor)
{
    const size_t left = cursor->size - cursor->at;
    const size_t size =
        left > 0 && !cursor->overrun ? strnlen((const char *)cursor->bytes + cursor->at, left) : 0;
    const uint8_t *text = cursor_bytes(cursor, size + 1);
    return text ? (const char *)text : "";
}
