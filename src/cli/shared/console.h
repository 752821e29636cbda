/* All that the commands print: results on stdout, messages on stderr. */
#ifndef SHIPDIFF_CLI_SHARED_CONSOLE_H
#define SHIPDIFF_CLI_SHARED_CONSOLE_H

#include "cli/shared/program.h"
#include "core/io/sink.h"

/* One line, "shipdiff: ...", with any names in it made safe for the terminal. */
PRINTF_LIKE(1, 2) void console_say(const char *format, ...);
void console_say_notes(const Notes *notes);
/* Says what went wrong, and gives the exit status for it. */
ExitStatus console_fail(const Error *error);

/* Standard output, unbuffered. */
Sink console_sink(void);
/* Prints text that is already safe. */
MUST_CHECK bool console_print(const Buffer *text, Error *error);
/* Prints one line, with any names in it made safe. */
PRINTF_LIKE(2, 3) MUST_CHECK bool console_print_line(Error *error, const char *format, ...);
MUST_CHECK bool console_print_lines(const Notes *lines, Error *error);

/* These end a command. The first prints `text`, and frees it. */
ExitStatus console_finish_with(Buffer *text);
/* Tells an outcome in the way that `request` asks for, and frees it. */
ExitStatus console_conclude(const Request *request, Outcome *outcome);
ExitStatus console_conclude_error(const Request *request, const Error *error);

#endif
