#include "studio/explain/change.h"

#include <string.h>

#include "core/base/arithmetic.h"
#include "core/io/scratch.h"
#include "studio/explain/viewers.h"
#include "studio/plan/hunks.h"

bool explainer_open(Explainer *explainer, const Plan *plan, Error *error)
{
    *explainer = (Explainer){.plan = plan, .cache = view_cache_new()};
    return user_viewers_load(&explainer->user_viewers, error);
}

void explainer_close(Explainer *explainer)
{
    user_viewers_free(&explainer->user_viewers);
    view_cache_free(explainer->cache);
    *explainer = (Explainer){0};
}

EntryId change_end(const Plan *plan, EntryId entry, Side side)
{
    if (plan_node(plan, entry, side))
        return entry;
    const EntryId partner = plan_entry(plan, entry)->partner;
    return partner != NO_ENTRY ? partner : plan_counterpart(plan, entry).entry;
}

/* Only Unity's members lie in a decoded stream. A plan does not mark those of a whole side. */
bool change_is_object(const Plan *plan, EntryId entry, Side side)
{
    const Node *node = plan_node(plan, entry, side);
    return node && node->kind == NODE_FILE && node->origin == ORIGIN_PACKAGE &&
           plan->tree[side]->stored.items[node->stored].wrapped;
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
    entry = change_end(plan, entry, side);
    return entry != NO_ENTRY && !find_bytes(plan, &entry, &side);
}

bool change_open_side(const Plan *plan, EntryId entry, Side side, Source **content, Error *error)
{
    const char *name = side_name(side);
    entry = change_end(plan, entry, side);
    if (entry == NO_ENTRY)
        return true;
    if (!find_bytes(plan, &entry, &side))
        return error_format(error, "No bytes on the %s side: only a hash is known.", name);
    return plan_open_content(plan, entry, side, content, error);
}

/* If one side has no bytes, the other still shows. */
static bool open_sides(const Plan *plan, EntryId entry, OpenChange *change, Error *error)
{
    for (Side side = 0; side < SIDE_COUNT; side++) {
        if (change_open_side(plan, entry, side, &change->sides[side], error))
            continue;
        if (!lacks_bytes(plan, entry, side))
            return false;
        if (!change->missing)
            change->missing = string_copy(error->message);
    }
    return change->sides[SIDE_OLD] || change->sides[SIDE_NEW] ||
           error_format(error, "%s", change->missing ? change->missing : "There is no content.");
}

static bool leave_out_held_hunks(const Explainer *explainer, EntryId entry, OpenChange *change,
                                 Error *error)
{
    Source *composed = NULL;
    if (!explainer->shows_target || change->missing || !plan_hunks(explainer->plan, entry))
        return true;
    if (!hunks_compose(explainer->plan, entry, change->sides, &composed, error))
        return false;
    source_release(change->sides[SIDE_NEW]);
    change->sides[SIDE_NEW] = composed;
    return true;
}

static bool read_side(const Explainer *explainer, EntryId entry, Side side, OpenChange *change,
                      Work *work, Error *error)
{
    const Plan *plan = explainer->plan;
    Source *content = change->sides[side];
    ContentKind kind = CONTENT_TEXT;
    if (!text_read(content, plan->tree[side]->reading->encoding, &change->texts[side], &kind, work,
                   error))
        return false;
    if (change->kind == CONTENT_TEXT)
        change->kind = kind;
    entry = change_end(plan, entry, side);
    if (content->size == 0 || plan_entry(plan, entry)->kind != NODE_FILE)
        return true;
    Subject *subject = &change->subjects[side];
    *subject = (Subject){.content = content,
                         .name = plan_name(plan, entry),
                         .text = kind == CONTENT_TEXT ? &change->texts[side] : NULL,
                         .tree = plan->tree[side],
                         .node = plan_entry(plan, entry)->node[side],
                         .is_object = change_is_object(plan, entry, side),
                         .cache = explainer->cache};
    return source_read(content, 0, subject->head, (size_t)MIN(content->size, SUBJECT_HEAD_BYTES),
                       error);
}

static void find_viewer(const Explainer *explainer, EntryId entry, OpenChange *change)
{
    for (Side side = SIDE_COUNT; !change->viewer && side-- > 0;)
        if (change->subjects[side].content)
            change->viewer = viewers_find(&change->subjects[side]);
    if (explainer->user_viewers.count == 0 || plan_entry(explainer->plan, entry)->kind != NODE_FILE)
        return;
    char *path = plan_path_text(explainer->plan, entry);
    change->command = user_viewers_find(&explainer->user_viewers, path);
    free(path);
}

bool change_open(const Explainer *explainer, EntryId entry, OpenChange *change, Work *work,
                 Error *error)
{
    if (!open_sides(explainer->plan, entry, change, error) ||
        !leave_out_held_hunks(explainer, entry, change, error))
        return false;
    for (Side side = 0; side < SIDE_COUNT; side++)
        if (change->sides[side] && !read_side(explainer, entry, side, change, work, error))
            return false;
    find_viewer(explainer, entry, change);
    return true;
}

bool change_ready_subjects(OpenChange *change, Work *work, Error *error)
{
    for (Side side = 0; side < SIDE_COUNT; side++) {
        Subject *subject = &change->subjects[side];
        Source *seekable = NULL;
        if (!subject->content)
            continue;
        if (subject->content->size > MIB(SUBJECT_LIMIT_MIB))
            return error_format(error, "it is past the limit of %d MiB", SUBJECT_LIMIT_MIB);
        if (!scratch_make_seekable(subject->content, &seekable, work, error))
            return false;
        source_release(change->sides[side]);
        subject->content = change->sides[side] = seekable;
    }
    return true;
}

void change_close(OpenChange *change)
{
    for (Side side = 0; side < SIDE_COUNT; side++) {
        source_release(change->sides[side]);
        text_free(&change->texts[side]);
    }
    free(change->missing);
    *change = (OpenChange){0};
}
