#include "core/base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "core/os/system.h"

static void append_clause(Error *error, const char *clause)
{
    const size_t used = strlen(error->message);
    const size_t room = sizeof error->message - used;
    if (room > 3)
        snprintf(error->message + used, room, ": %.*s", (int)(room - 3), clause);
}

void error_write(Error *error, ErrorKind kind, int system_code, const char *format, ...)
{
    const int saved_errno = errno;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->kind = kind;
    error->system_code = system_code;
    if (system_code != 0) {
        char cause[128];
        append_clause(error, os_error_text(system_code, cause, sizeof cause));
    }
    errno = saved_errno;
}

void error_write_prefix(Error *error, const char *format, ...)
{
    const Error inner = *error;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    append_clause(error, inner.message);
}
