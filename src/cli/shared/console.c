#include "cli/shared/console.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>

#include "cli/shared/guess.h"
#include "cli/shared/json_lines.h"
#include "core/os/terminal.h"

PRINTF_LIKE(2, 0) static void append_line(Buffer *out, const char *format, va_list arguments)
{
    Buffer raw = {0};
    buffer_vprintf(&raw, format, arguments);
    text_display(out, buffer_text(&raw), raw.size, os_terminal_charset());
    buffer_append_byte(out, '\n');
    buffer_free(&raw);
}

void console_say(const char *format, ...)
{
    Buffer line = {0};
    buffer_append_text(&line, "shipdiff: ");
    va_list arguments;
    va_start(arguments, format);
    append_line(&line, format, arguments);
    va_end(arguments);
    os_write_stderr(buffer_text(&line));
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

static bool write_stdout(void *state, const void *bytes, size_t size, Error *error)
{
    (void)state;
    return os_write_stdout(bytes, size) ||
           error_system(error, errno, "standard output: cannot write");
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

ExitStatus console_finish_with(Buffer *text)
{
    Error error;
    const bool ok = console_print(text, &error);
    buffer_free(text);
    return ok ? STATUS_DONE : console_fail(&error);
}

/* The status tells what became of the install, so a summary that cannot be printed leaves it. */
ExitStatus console_conclude(const Request *request, Outcome *outcome)
{
    const ExitStatus status = outcome_status(outcome);
    Error unprinted;
    if (status != STATUS_DONE || !request->quiet)
        console_say_notes(&outcome->notes);
    if (status != STATUS_DONE)
        console_fail(&outcome->error);
    if (request->json_progress)
        json_print_result(outcome->result, outcome_text(outcome));
    else if (!request->quiet && !console_print_lines(&outcome->summary, &unprinted))
        console_say("%s", unprinted.message);
    outcome_free(outcome);
    return status;
}

ExitStatus console_conclude_error(const Request *request, const Error *error)
{
    Outcome outcome = {0};
    outcome_of_error(&outcome, &(ApplyReport){0}, error);
    return console_conclude(request, &outcome);
}
