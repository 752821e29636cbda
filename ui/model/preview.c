#include "ui/model/preview.h"

EntryId preview_side(const Plan *plan, EntryId entry, Side side)
{
    return plan_node(plan, entry, side) ? entry : plan_entry(plan, entry)->partner;
}

/* The two ends of a move have the same content, so either lends its bytes to the other. */
static bool find_bytes(const Plan *plan, EntryId *entry, Side *side)
{
    if (plan_has_bytes(plan, *entry, *side))
        return true;
    *entry = plan_entry(plan, *entry)->partner;
    *side = *side == SIDE_OLD ? SIDE_NEW : SIDE_OLD;
    return *entry != NO_ENTRY && plan_has_bytes(plan, *entry, *side);
}

static bool lacks_bytes(const Plan *plan, EntryId entry, Side side)
{
    entry = preview_side(plan, entry, side);
    return entry != NO_ENTRY && !find_bytes(plan, &entry, &side);
}

bool preview_open_side(const Plan *plan, EntryId entry, Side side, Source **content, Error *error)
{
    const char *name = side == SIDE_OLD ? "old" : "new";
    entry = preview_side(plan, entry, side);
    if (entry == NO_ENTRY)
        return true;
    if (!find_bytes(plan, &entry, &side))
        return error_set(error, "No bytes on the %s side: only a hash is known.", name);
    return plan_open_content(plan, entry, side, content, error);
}

static void remark(Preview *preview, const char *text)
{
    if (!preview->remark)
        preview->remark = string_copy(text);
}

/* If one side has no bytes, the other still shows. */
static bool open_sides(Preview *preview, Error *error)
{
    for (Side side = 0; side < SIDE_COUNT; side++) {
        if (preview_open_side(preview->plan, preview->loading, side, &preview->sides[side], error))
            continue;
        if (!lacks_bytes(preview->plan, preview->loading, side))
            return false;
        preview->one_sided = true;
        remark(preview, error->message);
    }
    return preview->sides[SIDE_OLD] || preview->sides[SIDE_NEW] ||
           error_set(error, "%s", preview->remark ? preview->remark : "There is no content.");
}

/* One that cannot be decoded is left to the other views. */
static bool compare_pictures(Preview *preview, Work *work, Error *error)
{
    bool recognised = false;
    for (Side side = 0; side < SIDE_COUNT && !recognised; side++)
        if (preview->sides[side] && !picture_recognise(preview->sides[side], &recognised, error))
            return false;
    if (!recognised)
        return true;
    preview->is_picture = picture_diff_compare(preview->sides, &preview->picture, work, error);
    if (!preview->is_picture && error->kind == ERROR_FORMAT)
        remark(preview, error->message);
    return preview->is_picture || error->kind == ERROR_FORMAT;
}

static bool compare(void *context, Work *work, Error *error)
{
    Preview *preview = context;
    if (!open_sides(preview, error) || !compare_pictures(preview, work, error))
        return false;
    if (preview->is_picture)
        return true;
    if (!text_diff_compare(preview->sides, &preview->text, work, error))
        return false;
    if (preview->text.kind == CONTENT_TOO_LARGE)
        remark(preview, "Too large to compare line by line.");
    return true;
}

/* After a cancel, the next preview_get starts again. */
static void compared(void *context, const Error *error)
{
    Preview *preview = context;
    preview->loaded = !error || error->kind != ERROR_CANCELLED;
    if (preview->loaded && error)
        preview->failure = string_copy(error->message);
    if (!error)
        hex_init(&preview->hex, preview->jobs, preview->sides);
}

static void forget(Preview *preview)
{
    hex_free(&preview->hex);
    text_diff_free(&preview->text);
    picture_diff_free(&preview->picture);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        source_release(preview->sides[side]);
        preview->sides[side] = NULL;
    }
    free(preview->failure);
    free(preview->remark);
    preview->failure = preview->remark = NULL;
    preview->loaded = preview->one_sided = preview->is_picture = false;
}

void preview_init(Preview *preview, const Plan *plan, Jobs *jobs)
{
    *preview = (Preview){
        .plan = plan, .jobs = jobs, .job = {.run = compare, .done = compared, .context = preview}};
    hashes_init(&preview->hashes, plan, jobs);
}

void preview_rest(Preview *preview)
{
    hex_search(&preview->hex, HEX_SEARCH_NONE, 0);
    hashes_free(&preview->hashes);
}

void preview_free(Preview *preview)
{
    jobs_drop(preview->jobs, &preview->job);
    hashes_free(&preview->hashes);
    forget(preview);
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
    forget(preview);
    preview->loading = entry;
    jobs_start(preview->jobs, &preview->job);
    return false;
}
