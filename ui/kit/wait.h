/* Work that the user must wait for: it shows its progress, and can be cancelled. */
#ifndef SHIPDIFF_UI_KIT_WAIT_H
#define SHIPDIFF_UI_KIT_WAIT_H

#include "ui/kit/screen.h"

/*
 * Both run `run` on a thread and return its result. Meanwhile no view is drawn and no other job's
 * `done` is called, so `run` may change what those use. The essential jobs are completed first.
 */

/* For long work: takes the whole screen at once, and ignores other keys. */
MUST_CHECK bool wait_in_full(Screen *screen, const char *title, JobRun *run, void *context,
                             Error *error);
/* For work that is mostly quick: takes the last line after a moment, and keeps other keys. */
MUST_CHECK bool wait_in_line(Screen *screen, const char *title, JobRun *run, void *context,
                             Error *error);

#endif
