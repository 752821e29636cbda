/* How the engine fails: a function returns false and leaves one line in the caller's Error. */
#ifndef SHIPDIFF_CORE_BASE_ERROR_H
#define SHIPDIFF_CORE_BASE_ERROR_H

#include <stdbool.h>

#include "core/base/attributes.h"

typedef enum {
    ERROR_TROUBLE,   /* the system or the request is at fault */
    ERROR_FORMAT,    /* the bytes were read, but are damaged or not understood */
    ERROR_MISMATCH,  /* a refusal: an install or a plan is not as required */
    ERROR_CANCELLED, /* the user asked to stop */
} ErrorKind;

enum {
    ERROR_MESSAGE_BYTES = 5120
};

/* Names stand in `message` as raw bytes: pass it through text_display before showing it. */
typedef struct {
    ErrorKind kind;
    int system_code; /* the errno value that caused it, or 0 */
    char message[ERROR_MESSAGE_BYTES];
} Error;

/* Appends strerror(system_code) unless that is 0. Leaves errno as it was. */
PRINTF_LIKE(4, 5)
void error_write(Error *error, ErrorKind kind, int system_code, const char *format, ...);
PRINTF_LIKE(2, 3) void error_write_prefix(Error *error, const char *format, ...);

static inline bool error_failure(void)
{
    return false;
}

/* Each yields false, in a way that static analysis can see: `return error_set(error, ...)`. */
#define error_raise(error, kind, ...) (error_write(error, kind, 0, __VA_ARGS__), error_failure())
#define error_set(error, ...) error_raise(error, ERROR_TROUBLE, __VA_ARGS__)
#define error_format(error, ...) error_raise(error, ERROR_FORMAT, __VA_ARGS__)
#define error_system(error, code, ...)                                                             \
    (error_write(error, ERROR_TROUBLE, code, __VA_ARGS__), error_failure())
/* Puts "CONTEXT: " before the message, and keeps its kind. */
#define error_prefix(error, ...) (error_write_prefix(error, __VA_ARGS__), error_failure())

#endif
