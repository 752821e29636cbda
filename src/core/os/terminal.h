/* A program's arguments, output and Ctrl-C. It changes the process, so the library uses none. */
#ifndef SHIPDIFF_CORE_OS_TERMINAL_H
#define SHIPDIFF_CORE_OS_TERMINAL_H

#include <stdatomic.h>

#include "core/base/text.h"

/* Comes first in main. Readies the process, and on Windows gives the arguments as UTF-8. */
void os_start_program(int *count, char ***arguments);

/* What the user's terminal shows. */
Charset os_terminal_charset(void);

/* Unbuffered. `text` ends with a whole character. The first sets errno when it fails. */
MUST_CHECK bool os_write_stdout(const char *text, size_t size);
void os_write_stderr(const char *text);

/* Whether stderr is a terminal whose last line can be drawn over. */
bool os_has_status_line(void);
/* Draws ASCII text there, cut to fit; "" clears it. False, with nothing drawn, in the background.
 */
bool os_draw_status_line(const char *text);

/* Until the second call, Ctrl-C and other requests to end the process only set `flag`. */
void os_catch_interrupts(atomic_bool *flag);
void os_release_interrupts(void);

#endif
