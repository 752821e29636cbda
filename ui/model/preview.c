#include "ui/model/preview.h"

static EntryId candidate_entry(const Preview *preview, EntryId entry)
{
    return preview->since ? since_entry(preview->since, preview->explainer->plan, entry) : NO_ENTRY;
}

bool preview_shows_candidate(const Preview *preview, EntryId entry)
{
    return candidate_entry(preview, entry) != NO_ENTRY;
}

static bool compare(void *context, Work *work, Error *error)
{
    Preview *preview = context;
    const EntryId entry = candidate_entry(preview, preview->loading);
    if (entry != NO_ENTRY)
        return explanation_make(&preview->since->explainer, entry, &preview->explanation, work,
                                error);
    return explanation_make(preview->explainer, preview->loading, &preview->explanation, work,
                            error);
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
    hashes_init(&preview->hashes, explainer->plan, jobs);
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

bool preview_get(Preview *preview, EntryId entry)
{
    if (preview->job.active) {
        if (preview->loading != entry)
            job_cancel(&preview->job);
        return false;
    }
    if (preview->loaded && preview->loading == entry)
        return true;
    preview_forget(preview);
    preview->loading = entry;
    jobs_start(preview->jobs, &preview->job);
    return false;
}
