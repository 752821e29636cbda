/* Bytes or text being put together. A Buffer starts zeroed. */
#ifndef SHIPDIFF_CORE_BASE_BUFFER_H
#define SHIPDIFF_CORE_BASE_BUFFER_H

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "core/base/attributes.h"

/* Once anything was appended, a NUL follows the `size` bytes. */
typedef struct {
    uint8_t *bytes;
    size_t size, capacity;
} Buffer;

/* Lengthens the buffer by `size` bytes, which the caller fills. */
NEVER_NULL uint8_t *buffer_extend(Buffer *buffer, size_t size);
void buffer_append(Buffer *buffer, const void *bytes, size_t size);
void buffer_append_byte(Buffer *buffer, uint8_t byte);
void buffer_append_text(Buffer *buffer, const char *text);
PRINTF_LIKE(2, 3) void buffer_printf(Buffer *buffer, const char *format, ...);
PRINTF_LIKE(2, 0) void buffer_vprintf(Buffer *buffer, const char *format, va_list arguments);
/* Appends zeros until the size is a multiple of `alignment`. */
void buffer_align(Buffer *buffer, size_t alignment);
void buffer_truncate(Buffer *buffer, size_t size);

/* The contents as a string; "" for an untouched buffer. */
NEVER_NULL const char *buffer_text(const Buffer *buffer);
/* Hands the string to the caller, and leaves the buffer empty. */
NEVER_NULL char *buffer_take_text(Buffer *buffer);
void buffer_free(Buffer *buffer);

#endif
