#include "studio/encode/batch.h"

#include "core/io/buffered.h"

#define BATCH_MEMBERS 512
#define BATCH_CONTENT_BYTES MIB(4)

typedef struct {
    ARRAY(Batch) batches;
    BatchWorker *worker;
    void *context;
} Run;

static bool run_batch(void *context, size_t index, unsigned thread, Error *error)
{
    (void)thread;
    const Run *run = context;
    Batch batch = run->batches.items[index];
    batch.old_window = window_open(batch.old->source);
    batch.target_window = window_open(batch.target->source);
    const bool ok = run->worker(run->context, &batch, error);
    source_release(batch.old_window);
    source_release(batch.target_window);
    return ok;
}

bool batch_each(const Package *old, const Package *target, BatchWorker *worker, void *context,
                Work *work, Error *error)
{
    Run run = {.worker = worker, .context = context};
    Batch batch = {.old = old, .target = target, .work = work};
    uint64_t bytes = 0;
    while (batch.stop < target->members.count) {
        bytes += target->members.items[target->by_offset[batch.stop++]].stored.size;
        if (bytes >= BATCH_CONTENT_BYTES || batch.stop - batch.first == BATCH_MEMBERS ||
            batch.stop == target->members.count) {
            array_push(&run.batches, batch);
            batch.first = batch.stop;
            bytes = 0;
        }
    }
    const bool ok = work_each(work, run.batches.count, run_batch, &run, error);
    array_free(&run.batches);
    return ok;
}

bool batch_stored_equal(const Batch *batch, uint32_t old_member, uint32_t new_member, bool *equal,
                        Error *error)
{
    const Stored *before = &batch->old->members.items[old_member].stored;
    const Stored *after = &batch->target->members.items[new_member].stored;
    *equal = before->codec == after->codec && before->decoder == after->decoder &&
             before->stored_size == after->stored_size;
    return !*equal ||
           source_ranges_equal(batch->old_window, before->offset, batch->target_window,
                               after->offset, after->stored_size, equal, batch->work, error);
}
