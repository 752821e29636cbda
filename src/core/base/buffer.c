#include "core/base/buffer.h"

#include <stdio.h>
#include <string.h>

#include "core/base/array.h"
#include "core/base/memory.h"

uint8_t *buffer_extend(Buffer *buffer, size_t size)
{
    buffer->bytes = array_storage(buffer->bytes, &buffer->capacity, buffer->size + size + 1, 1);
    buffer->size += size;
    buffer->bytes[buffer->size] = 0;
    return buffer->bytes + buffer->size - size;
}

void buffer_append(Buffer *buffer, const void *bytes, size_t size)
{
    if (size > 0)
        memcpy(buffer_extend(buffer, size), bytes, size);
}

void buffer_append_byte(Buffer *buffer, uint8_t byte)
{
    *buffer_extend(buffer, 1) = byte;
}

void buffer_append_text(Buffer *buffer, const char *text)
{
    buffer_append(buffer, text, strlen(text));
}

void buffer_printf(Buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}

void buffer_vprintf(Buffer *buffer, const char *format, va_list arguments)
{
    va_list measured;
    va_copy(measured, arguments);
    const int size = vsnprintf(NULL, 0, format, measured);
    va_end(measured);
    if (size > 0)
        vsnprintf((char *)buffer_extend(buffer, (size_t)size), (size_t)size + 1, format, arguments);
}

void buffer_align(Buffer *buffer, size_t alignment)
{
    while (buffer->size % alignment != 0)
        buffer_append_byte(buffer, 0);
}

void buffer_truncate(Buffer *buffer, size_t size)
{
    if (size < buffer->size) {
        buffer->size = size;
        buffer->bytes[size] = 0;
    }
}

const char *buffer_text(const Buffer *buffer)
{
    return buffer->bytes ? (const char *)buffer->bytes : "";
}

char *buffer_take_text(Buffer *buffer)
{
    buffer_extend(buffer, 0);
    char *text = (char *)buffer->bytes;
    *buffer = (Buffer){0};
    return text;
}

void buffer_free(Buffer *buffer)
{
    memory_free(buffer->bytes);
    *buffer = (Buffer){0};
}
