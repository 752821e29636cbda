#include "ui/model/preview.h"

EntryId preview_side(const Plan *plan, EntryId entry, Side side)
{
    return plan_node(plan, entry, side) ? entry : plan_entry(plan, entry)->partner;
}

static bool compare(void *context, Work *work, Error *error)
{
    Preview *preview = context;
    const Plan *plan = preview->plan;
    Source *sides[SIDE_COUNT] = {NULL, NULL};
    bool ok = true;
    for (Side side = 0; ok && side < SIDE_COUNT; side++) {
        const EntryId entry = preview_side(plan, preview->loading, side);
        if (entry == NO_ENTRY)
            continue;
        const Side other = side == SIDE_OLD ? SIDE_NEW : SIDE_OLD;
        const EntryId partner = plan_entry(plan, entry)->partner;
        if (plan_has_bytes(plan, entry, side))
            ok = plan_open_content(plan, entry, side, &sides[side], error);
        else if (partner != NO_ENTRY && plan_has_bytes(plan, partner, other))
            ok = plan_open_content(plan, partner, other, &sides[side], error);
        else
            ok = error_set(error, "No bytes on the %s side: only a hash is known.",
                           side == SIDE_OLD ? "old" : "new");
    }
    ok = ok && text_diff_compare(sides, &preview->diff, work, error);
    source_release(sides[SIDE_OLD]);
    source_release(sides[SIDE_NEW]);
    return ok;
}

/* After a cancel, the next preview_get starts again. */
static void compared(void *context, const Error *error)
{
    Preview *preview = context;
    preview->loaded = !error || error->kind != ERROR_CANCELLED;
    if (preview->loaded && error)
        preview->failure = string_copy(error->message);
}

static void forget(Preview *preview)
{
    text_diff_free(&preview->diff);
    free(preview->failure);
    preview->failure = NULL;
    preview->loaded = false;
}

void preview_init(Preview *preview, const Plan *plan, Jobs *jobs)
{
    *preview = (Preview){plan, jobs, .job = {.run = compare, .done = compared, .context = preview}};
}

void preview_free(Preview *preview)
{
    jobs_drop(preview->jobs, &preview->job);
    forget(preview);
}

bool preview_get(Preview *preview, EntryId entry)
{
    if (preview->job.active) {
        if (preview->loading != entry)
            preview->job.work.progress.cancelled = true;
        return false;
    }
    if (preview->loaded && preview->loading == entry)
        return true;
    forget(preview);
    preview->loading = entry;
    jobs_start(preview->jobs, &preview->job);
    return false;
}
