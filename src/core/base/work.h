/* Long work: the threads and the scratch space that it may use, how far it is, and how it is
 * stopped. */
#ifndef SHIPDIFF_CORE_BASE_WORK_H
#define SHIPDIFF_CORE_BASE_WORK_H

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

#include "core/base/error.h"
#include "core/base/watch.h"

/* Front ends poll this from any thread. A total of 0 means that it is not known. */
typedef struct {
    _Atomic(const char *) phase; /* a string constant such as "comparing"; NULL before the start */
    _Atomic uint64_t files, files_total;
    _Atomic uint64_t bytes, bytes_total;
    atomic_bool cancelled; /* a signal handler may set it */
} Progress;

typedef struct Scratch Scratch;

typedef struct {
    unsigned jobs;    /* threads; 0 is one for each processor */
    Scratch *scratch; /* where large scratch files go; NULL for $TMPDIR */
    Watch *watch;     /* told of each step, unless it is NULL */
    Progress progress;
} Work;

/* Starts the counters again for a new phase. Like all that follow, it accepts a NULL `work`. */
void work_begin(Work *work, const char *phase, uint64_t files_total, uint64_t bytes_total);

/* Counts what was done. Fails with ERROR_CANCELLED once the work is cancelled. */
MUST_CHECK bool work_advance(Work *work, uint64_t files, uint64_t bytes, Error *error);

/*
 * Begins the step that cannot be stopped, unless the work is cancelled. A watcher that cancels at
 * the last counts of the step before is still in time.
 */
MUST_CHECK bool work_begin_commit(Work *work, Error *error);

/* How many threads work_each uses at most: 1 for NULL. */
unsigned work_threads(const Work *work);

/* `thread` is below work_threads, for state that a thread keeps between its items. */
typedef bool WorkItem(void *context, size_t index, unsigned thread, Error *error);

/*
 * Runs `item` for each index below `count`, in parallel. A failure stops the rest, and the error
 * is that of the lowest index, so it does not depend on the number of threads.
 */
MUST_CHECK bool work_each(Work *work, size_t count, WorkItem *item, void *context, Error *error);
/*
 * The same for items that mostly wait for a disk. Unless `jobs` is set, it may use more threads
 * than work_threads says, so `item` must not rely on `thread`.
 */
MUST_CHECK bool work_each_reading(Work *work, size_t count, WorkItem *item, void *context,
                                  Error *error);

#endif
