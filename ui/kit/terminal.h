/* The terminal: the only part that knows curses, and the owner of the signals. One at a time. */
#ifndef SHIPDIFF_UI_KIT_TERMINAL_H
#define SHIPDIFF_UI_KIT_TERMINAL_H

#include "base/error.h"
#include "ui/kit/canvas.h"
#include "ui/kit/keys.h"

typedef struct Terminal Terminal;

/* Call it before starting threads: they must inherit its signal mask. NULL on error. */
MUST_CHECK Terminal *terminal_open(Error *error);
void terminal_close(Terminal *terminal);

/* Blanks `canvas` at the terminal's size. */
Area terminal_begin(const Terminal *terminal, Canvas *canvas);
/* Whether `canvas` still has the terminal's size. */
bool terminal_fits(const Terminal *terminal, const Canvas *canvas);
/* Sends only what differs from the last time. */
void terminal_show(Terminal *terminal, const Canvas *canvas);
/* Makes the next terminal_show send everything. */
void terminal_forget(Terminal *terminal);

/* Lets a program have the terminal until it ends. An exit status above 1, diff's "they differ", is
 * an error. */
MUST_CHECK bool terminal_lend(Terminal *terminal, char *const words[], Error *error);

/* Sleeps until there is input, `wake` is readable, a signal came, or the time (if not -1) is up. */
void terminal_wait(Terminal *terminal, int wake, int milliseconds);
/* The next key, or KEYS_NONE if none is waiting. */
Key terminal_key(Terminal *terminal);
/* The signal that asked the program to end, or 0. A lost connection counts as SIGHUP. */
int terminal_ending(const Terminal *terminal);

#endif
