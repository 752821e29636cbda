#include "ui/model/hashes.h"

EntryId hashes_end(const Plan *plan, EntryId entry, Side side)
{
    return plan_node(plan, entry, side) ? entry : plan_counterpart(plan, entry).entry;
}

static bool run(void *context, Work *work, Error *error)
{
    Hashes *hashes = context;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        Digest *digest = &hashes->digests[side];
        const EntryId end = hashes_end(hashes->plan, hashes->loading, side);
        if (end == NO_ENTRY ||
            !tree_digest(hashes->plan->tree[side], plan_entry(hashes->plan, end)->node[side],
                         digest, work, error))
            *digest = (Digest){0};
    }
    return work_advance(work, 0, 0, error);
}

/* After a cancel, the next hashes_get starts again. */
static void done(void *context, const Error *error)
{
    Hashes *hashes = context;
    hashes->loaded = !error || error->kind != ERROR_CANCELLED;
}

void hashes_init(Hashes *hashes, Jobs *jobs)
{
    *hashes = (Hashes){.jobs = jobs, .job = {.run = run, .done = done, .context = hashes}};
}

void hashes_free(Hashes *hashes)
{
    jobs_drop(hashes->jobs, &hashes->job);
    hashes->loaded = false;
}

bool hashes_get(Hashes *hashes, const Plan *plan, EntryId entry)
{
    const bool is_same = hashes->plan == plan && hashes->loading == entry;
    if (hashes->job.active) {
        if (!is_same)
            job_cancel(&hashes->job);
        return false;
    }
    if (hashes->loaded && is_same)
        return true;
    hashes->loaded = false;
    hashes->plan = plan;
    hashes->loading = entry;
    jobs_start(hashes->jobs, &hashes->job);
    return false;
}
