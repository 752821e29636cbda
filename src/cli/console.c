#include "cli/console.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/guess.h"
#include "core/io/file.h"

PRINTF_LIKE(2, 0) static void append_line(Buffer *out, const char *format, va_list arguments)
{
    char *raw = NULL;
    const int size = vasprintf(&raw, format, arguments);
    if (size < 0)
        abort();
    text_display(out, raw, (size_t)size, text_locale_charset());
    buffer_append_byte(out, '\n');
    free(raw);
}

void console_say(const char *format, ...)
{
    Buffer line = {0};
    buffer_append_text(&line, "shipdiff: ");
    va_list arguments;
    va_start(arguments, format);
    append_line(&line, format, arguments);
    va_end(arguments);
    fputs(buffer_text(&line), stderr);
    buffer_free(&line);
}

void console_say_notes(const Notes *notes)
{
    for (size_t i = 0; i < notes->count; i++)
        console_say("%s", notes->items[i]);
}

/* A message about a missing path begins with it. */
static char *guess_missing_path(const Error *error)
{
    const char *end = strstr(error->message, ": ");
    if (error->system_code != ENOENT || !end)
        return NULL;
    char *path = string_copy_bytes(error->message, (size_t)(end - error->message));
    char *meant = guess_path(path);
    free(path);
    return meant;
}

ExitStatus console_fail(const Error *error)
{
    char *meant = guess_missing_path(error);
    if (meant)
        console_say("%s; did you mean %s?", error->message, meant);
    else
        console_say("%s", error->message);
    free(meant);
    return error->kind == ERROR_MISMATCH ? STATUS_REFUSED : STATUS_TROUBLE;
}

bool console_is_terminal(void)
{
    return isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);
}

bool console_need_terminal(const char *way_out, Error *error)
{
    return console_is_terminal() || error_set(error, "the browser needs a terminal; %s", way_out);
}

static bool write_stdout(void *state, const void *bytes, size_t size, Error *error)
{
    (void)state;
    FileWriter writer = {STDOUT_FILENO, "standard output"};
    return sink_write(file_sink(&writer), bytes, size, error);
}

Sink console_sink(void)
{
    return (Sink){write_stdout, NULL};
}

bool console_print(const Buffer *text, Error *error)
{
    return sink_write(console_sink(), buffer_text(text), text->size, error);
}

bool console_print_line(Error *error, const char *format, ...)
{
    Buffer line = {0};
    va_list arguments;
    va_start(arguments, format);
    append_line(&line, format, arguments);
    va_end(arguments);
    const bool ok = console_print(&line, error);
    buffer_free(&line);
    return ok;
}

bool console_print_lines(const Notes *lines, Error *error)
{
    for (size_t i = 0; i < lines->count; i++)
        if (!console_print_line(error, "%s", lines->items[i]))
            return false;
    return true;
}
