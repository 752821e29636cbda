/* Saving the review after each change, on a thread of its own, so that no key waits for a disk. */
#ifndef SHIPDIFF_UI_MODEL_AUTOSAVE_H
#define SHIPDIFF_UI_MODEL_AUTOSAVE_H

#include "ui/kit/job.h"
#include "ui/model/session.h"

/* The owner sets the first four fields, and keeps it in place. */
typedef struct {
    Session *session;
    Jobs *jobs;
    JobDone *saved; /* after each save, with its error if it failed */
    void *context;

    bool failed; /* the last save did */
    Saving saving;
    Job job;
} Autosave;

/* Saves what is unsaved. Changes made during a save go into one more, when that has ended. */
void autosave_start(Autosave *autosave);
/* Waits for a save that is under way. What it does not hold, the session has as `unsaved`. */
void autosave_stop(Autosave *autosave);

#endif
