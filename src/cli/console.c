#include "cli/console.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "io/file.h"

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

ExitStatus console_fail(const Error *error)
{
    console_say("%s", error->message);
    return error->kind == ERROR_MISMATCH ? STATUS_REFUSED : STATUS_TROUBLE;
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

const char *console_settled_word(Settled settled)
{
    static const char *const words[] = {
        [SETTLED_DISCARDED] = "Discarded",
        [SETTLED_FINISHED] = "Finished",
        [SETTLED_UNDONE] = "Rolled back",
    };
    return words[settled];
}
