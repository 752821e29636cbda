/* The terminal: the only part that knows curses, and the owner of the signals. One at a time. */
#ifndef SHIPDIFF_UI_KIT_TERMINAL_H
#define SHIPDIFF_UI_KIT_TERMINAL_H

#include "core/base/error.h"
#include "ui/kit/canvas.h"
#include "ui/kit/keys.h"

typedef struct Terminal Terminal;

/* Call it before starting threads: they must inherit its signal mask. NULL on error. */
MUST_CHECK Terminal *terminal_open(Error *error);
void terminal_close(Terminal *terminal);

/* Blanks `canvas` at the terminal's size. */
Area terminal_begin(const Terminal *terminal, Canvas *canvas);
/* Whether `canvas` still has the terminal's size. */
bool terminal_fits(const Canvas *canvas);
/* Sends only what differs from the last time. */
void terminal_show(Terminal *terminal, const Canvas *canvas);
/* Makes the next terminal_show send everything. */
void terminal_forget(void);

/* Lets a program have the terminal until it ends. Ctrl-C and diff's status 1 are no errors. */
MUST_CHECK bool terminal_lend(const Terminal *terminal, char *const words[], Error *error);

/*
 * Sleeps until there is input, `wake` is readable, a signal came, or the time (if not -1) is up.
 * Ctrl-Z takes effect only here, and without `may_suspend` it is put off until a later call.
 */
void terminal_wait(const Terminal *terminal, int wake, int milliseconds, bool may_suspend);
/* The next key, or KEYS_NONE if none is waiting. */
Key terminal_key(void);
/* Whether a signal has asked the program to end. A lost connection counts as SIGHUP. */
bool terminal_is_ending(void);
/* Fails if that was any but Ctrl-C's. */
MUST_CHECK bool terminal_check_ending(Error *error);

#endif
