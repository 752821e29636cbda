/* Saving the review after each change, on a thread of its own, so that no key waits for a disk. */
#ifndef SHIPDIFF_UI_MODEL_AUTOSAVE_H
#define SHIPDIFF_UI_MODEL_AUTOSAVE_H

#include "ui/kit/screen.h"
#include "ui/model/session.h"

/* The owner sets the first two fields, and keeps it in place. */
typedef struct {
    Session *session; /* its file is the job's, while that is active */
    Screen *screen;   /* which is told of a failure or a fork */

    bool failed; /* the last save did */
    size_t forks_told;
    Buffer text;
    Job job;
} Autosave;

/* Saves what is unsaved. Changes made during a save go into one more, when that has ended. */
void autosave_start(Autosave *autosave);
/*
 * Saves for the last time, waits for that, and notes what the operator must know of the review
 * file. If the session is still `unsaved`, the notes hold every line that the file should have.
 */
void autosave_finish(Autosave *autosave, Notes *notes);

#endif
