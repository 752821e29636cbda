#include "ui/model/preview.h"

ShownSides preview_sides(const Preview *preview, EntryId entry)
{
    const Since *since = preview->since;
    const EntryId same = since ? since_entry(since, preview->explainer->plan, entry) : NO_ENTRY;
    if (!since || same == NO_ENTRY)
        return (ShownSides){preview->explainer, entry, false};
    return (ShownSides){&since->explainer, same, true};
}

bool preview_shows_candidate(const Preview *preview, EntryId entry)
{
    return preview_sides(preview, entry).is_candidate;
}

static bool compare(void *context, Work *work, Error *error)
{
    Preview *preview = context;
    const ShownSides sides = preview_sides(preview, preview->loading);
    return explanation_make(sides.explainer, sides.entry, &preview->explanation, work, error);
}

/* After a cancel, the next preview_get starts again. */
static void compared(void *context, const Error *error)
{
    Preview *preview = context;
    preview->loaded = !error || error->kind != ERROR_CANCELLED;
    if (preview->loaded && error)
        preview->failure = string_copy(error->message);
    if (!error)
        hex_init(&preview->hex, preview->jobs, preview->explanation.change.sides);
}

void preview_forget(Preview *preview)
{
    jobs_drop(preview->jobs, &preview->job);
    hex_free(&preview->hex);
    explanation_free(&preview->explanation);
    free(preview->failure);
    preview->failure = NULL;
    preview->loaded = false;
    preview->serial++;
}

void preview_init(Preview *preview, const Explainer *explainer, Jobs *jobs)
{
    *preview = (Preview){.explainer = explainer,
                         .jobs = jobs,
                         .serial = preview->serial,
                         .job = {.run = compare, .done = compared, .context = preview}};
    hashes_init(&preview->hashes, jobs);
}

void preview_rest(Preview *preview)
{
    hex_search(&preview->hex, HEX_SEARCH_NONE, 0);
    hashes_free(&preview->hashes);
}

void preview_free(Preview *preview)
{
    hashes_free(&preview->hashes);
    preview_forget(preview);
}

bool preview_has(const Preview *preview, EntryId entry)
{
    return !preview->job.active && preview->loaded && preview->loading == entry;
}

bool preview_get(Preview *preview, EntryId entry)
{
    if (preview->job.active) {
        if (preview->loading != entry)
            job_cancel(&preview->job);
        return false;
    }
    if (preview_has(preview, entry))
        return true;
    preview_forget(preview);
    preview->loading = entry;
    jobs_start(preview->jobs, &preview->job);
    return false;
}
