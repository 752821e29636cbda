/* Work on a thread of its own, which wakes the main loop when it ends. */
#ifndef SHIPDIFF_UI_KIT_JOB_H
#define SHIPDIFF_UI_KIT_JOB_H

#include <pthread.h>

#include "core/base/array.h"
#include "core/base/work.h"

typedef bool JobRun(void *context, Work *work, Error *error);
/* Runs on the main thread, and may start the job again. `error` is NULL after a success. */
typedef void JobDone(void *context, const Error *error);

/* The owner sets the first group of fields, and keeps the job in place while it is active. */
typedef struct {
    JobRun *run;
    JobDone *done;
    void *context;
    /* It is short and never cancelled, and reads nothing that the main thread changes. */
    bool essential;

    Work work;
    Error error;
    bool ok;
    bool active; /* from jobs_start until its `done` is called or it is dropped */
    bool joined;
    atomic_bool finished;
    pthread_t thread;
    int wake;
} Job;

typedef struct {
    ARRAY(Job *) active;
    int wake[2];      /* a pipe: poll the first */
    unsigned threads; /* for each job's Work */
} Jobs;

MUST_CHECK bool jobs_open(Jobs *jobs, unsigned threads, Error *error);
/* No job may be active. */
void jobs_close(Jobs *jobs);

void jobs_start(Jobs *jobs, Job *job);
/* Asks the job to stop, and does not wait. */
void job_cancel(Job *job);
/* Empties the pipe. Check which jobs have finished after this, not before. */
void jobs_drain(const Jobs *jobs);
/* Calls `done` for each job that has ended. */
void jobs_reap(Jobs *jobs);
/* Cancels the job, if it is active, and waits for it. Its `done` is not called. */
void jobs_drop(Jobs *jobs, Job *job);
/*
 * Cancels every job that is not essential and waits for them, so that what they read may be
 * changed. The next jobs_reap tells their owners, with ERROR_CANCELLED, and they start again.
 */
void jobs_interrupt(Jobs *jobs);

/* An active job that is essential, or NULL. */
Job *jobs_find_essential(const Jobs *jobs);
/* Waits for the essential jobs and calls their `done`, until none is active. */
void jobs_complete_essential(Jobs *jobs);

#endif
