/* Notes on each new rule what content it was decided on, hashing in the background. */
#ifndef SHIPDIFF_UI_MODEL_STAMPS_H
#define SHIPDIFF_UI_MODEL_STAMPS_H

#include "ui/kit/job.h"
#include "ui/model/session.h"

typedef struct {
    Rule *rule;
    EntryId entry;
    uint64_t size;
    Digest digest;
    bool done;
} Stamp;

/* The owner sets the first four fields. */
typedef struct {
    Session *session;
    Jobs *jobs;
    JobDone *stamped; /* all are done, or with an error, one could not be; no job runs */
    void *context;

    ARRAY(Stamp) waiting; /* the job's, while it runs */
    atomic_bool failed;
    Error failure; /* the first */
    Job job;
} Stamps;

/* Takes on the rules that the session made after the first `made_before`. */
void stamps_add_new_rules(Stamps *stamps, size_t made_before);
/* Stops the background work. True if rules are left without a stamp. */
bool stamps_stop(Stamps *stamps);
void stamps_resume(Stamps *stamps);
/* A JobRun that does what stamps_stop left. */
MUST_CHECK bool stamps_finish(void *context, Work *work, Error *error);
void stamps_free(Stamps *stamps);

#endif
