#include "core/base/work.h"

#include "core/base/arithmetic.h"
#include "core/base/memory.h"
#include "core/base/scope.h"
#include "core/os/system.h"
#include "core/os/threads.h"

/* Twice as many gained little more on a cold disk: see docs/performance.md. */
enum {
    FEWEST_READERS = 8
};

typedef struct {
    Work *work;
    WorkItem *item;
    void *context;
    size_t count;
    atomic_size_t next;
    Scope *scope;
    atomic_bool failed, ran_out_of_memory;
} Batch;

typedef struct {
    Batch *batch;
    unsigned number;
    OsThread thread;
    size_t failed_index;
    Error error;
} Worker;

void work_begin(Work *work, const char *phase, uint64_t files_total, uint64_t bytes_total)
{
    if (!work)
        return;
    if (work->watch)
        watch_tell(work->watch, WATCH_STEP_ENDED);
    work->progress.files = 0;
    work->progress.bytes = 0;
    work->progress.files_total = files_total;
    work->progress.bytes_total = bytes_total;
    work->progress.phase = phase;
    if (work->watch)
        watch_tell(work->watch, WATCH_STEP_BEGAN);
}

bool work_advance(Work *work, uint64_t files, uint64_t bytes, Error *error)
{
    if (!work)
        return true;
    if (files > 0)
        atomic_fetch_add_explicit(&work->progress.files, files, memory_order_relaxed);
    if (bytes > 0)
        atomic_fetch_add_explicit(&work->progress.bytes, bytes, memory_order_relaxed);
    return !work->progress.cancelled || error_raise(error, ERROR_CANCELLED, "cancelled");
}

bool work_begin_commit(Work *work, Error *error)
{
    if (work && work->watch)
        watch_tell(work->watch, WATCH_STEP_ENDED);
    if (!work_advance(work, 0, 0, error))
        return false;
    work_begin(work, "committing", 0, 0);
    return true;
}

unsigned work_threads(const Work *work)
{
    if (!work)
        return 1;
    return work->jobs > 0 ? work->jobs : os_processor_count();
}

static void run_items(void *argument)
{
    Worker *worker = argument;
    Batch *batch = worker->batch;
    while (!batch->failed) {
        const size_t index = batch->next++;
        if (index >= batch->count)
            break;
        if (!work_advance(batch->work, 0, 0, &worker->error) ||
            !batch->item(batch->context, index, worker->number, &worker->error)) {
            worker->failed_index = index;
            batch->failed = true;
        }
    }
}

static void run_worker(void *argument)
{
    Batch *batch = ((Worker *)argument)->batch;
    if (!scope_join(batch->scope, run_items, argument))
        batch->failed = batch->ran_out_of_memory = true;
}

static bool run_batch(Work *work, unsigned allowed, size_t count, WorkItem *item, void *context,
                      Error *error)
{
    if (count == 0)
        return true;
    Batch batch = {
        .work = work, .item = item, .context = context, .count = count, .scope = scope_current()};
    const unsigned wanted = (unsigned)MIN(allowed, count);
    Worker *workers = memory_zeroed(wanted, sizeof *workers);
    workers[0] = (Worker){.batch = &batch, .failed_index = SIZE_MAX};
    unsigned started = 1;
    for (; started < wanted; started++) {
        Worker *worker = &workers[started];
        *worker = (Worker){.batch = &batch, .number = started, .failed_index = SIZE_MAX};
        if (os_thread_start(&worker->thread, run_worker, worker) != 0)
            break;
    }
    run_worker(&workers[0]);
    const Worker *first_failure = &workers[0];
    for (unsigned i = 1; i < started; i++) {
        os_thread_join(&workers[i].thread);
        if (workers[i].failed_index < first_failure->failed_index)
            first_failure = &workers[i];
    }
    if (batch.ran_out_of_memory)
        scope_out_of_memory();
    const bool ok = !batch.failed;
    if (!ok)
        *error = first_failure->error;
    memory_free(workers);
    return ok;
}

bool work_each(Work *work, size_t count, WorkItem *item, void *context, Error *error)
{
    return run_batch(work, work_threads(work), count, item, context, error);
}

bool work_each_reading(Work *work, size_t count, WorkItem *item, void *context, Error *error)
{
    const unsigned threads = work_threads(work);
    return run_batch(work, work && work->jobs == 0 ? MAX(threads, FEWEST_READERS) : threads, count,
                     item, context, error);
}
