/* Notes on each new rule what content it was decided on, hashing in the background. */
#ifndef SHIPDIFF_UI_MODEL_FINGERPRINTS_H
#define SHIPDIFF_UI_MODEL_FINGERPRINTS_H

#include "ui/kit/job.h"
#include "ui/model/session.h"

typedef struct {
    Rule *rule;
    EntryId entry;
    uint64_t size;
    MarkedChange found; /* for a decision, only its `content` */
    bool done;
} Fingerprint;

/* The owner sets the first four fields. */
typedef struct {
    Session *session;
    Jobs *jobs;
    JobDone *fingerprinted; /* all are done, or with an error, one could not be; no job runs */
    void *context;

    ARRAY(Fingerprint) waiting; /* the job's, while it runs */
    atomic_bool failed;
    Error failure; /* the first */
    Job job;
} Fingerprints;

/* Takes on the rules that the session made after the first `made_before`. */
void fingerprints_add_new_rules(Fingerprints *fingerprints, size_t made_before);
/* Stops the background work. True if rules are left without a fingerprint. */
bool fingerprints_stop(Fingerprints *fingerprints);
void fingerprints_resume(Fingerprints *fingerprints);
/* A JobRun that does what fingerprints_stop left. */
MUST_CHECK bool fingerprints_finish(void *context, Work *work, Error *error);
void fingerprints_free(Fingerprints *fingerprints);

#endif
