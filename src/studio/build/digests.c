#include "studio/build/digests.h"

#include <string.h>

#include "core/patch/compact.h"
#include "studio/build/actions.h"
#include "studio/build/target.h"
#include "studio/build/tree_digest.h"
#include "studio/show/contents.h"
#include "studio/tree/disk.h"

static bool is_replace_or_mode(const Action *action)
{
    return action->kind == ACTION_REPLACE || action->kind == ACTION_PACKAGE ||
           action->kind == ACTION_MODE;
}

static int order_by_path(const void *left, const void *right)
{
    return strcmp(((const Action *)left)->path, ((const Action *)right)->path);
}

/* The folder form lists packages last. This order gives the compact form's joint hashes. */
static Actions in_common_order(const Actions *actions)
{
    Actions ordered = {0}, last = {0};
    for (size_t i = 0; i < actions->count; i++) {
        Actions *list = is_replace_or_mode(&actions->items[i]) ? &last : &ordered;
        array_push(list, actions->items[i]);
    }
    array_sort(&last, order_by_path);
    for (size_t i = 0; i < last.count; i++)
        array_push(&ordered, last.items[i]);
    array_free(&last);
    return ordered;
}

static void append_field(Buffer *out, const char *text)
{
    buffer_append_text(out, text ? text : "");
    buffer_append_byte(out, '\0');
}

static void append_action(const Action *action, Buffer *out)
{
    const ActionKind kind = action->kind == ACTION_PACKAGE ? ACTION_REPLACE : action->kind;
    buffer_printf(out, "%s %d%d%d%d ", action_spelling(kind).element, action->executable,
                  action->keeps_mode, action->forced, action->kept);
    append_field(out, action->path);
    append_field(out, action->old_target);
    append_field(out, action->target);
    for (JointSide side = 0; side < JOINT_COUNT; side++) {
        const Digest *hash = side == JOINT_OLD ? &action->old_hash : &action->new_hash;
        const bool is_joint = compact_covered_hash(action, side) != NULL;
        const Digest listed = is_joint ? digest_shorten(hash) : *hash;
        append_field(out, listed.kind == DIGEST_NONE ? NULL : digest_hex(&listed).text);
    }
}

/*
 * A compact patch lists only the starts of hashes, but has joint hashes over the full ones. So
 * these go in for both forms. `joint` is NULL unless the actions are a compact patch's.
 */
static Digest digest_of_changes(const Actions *actions, const Digest *joint)
{
    Script ordered = {.actions = in_common_order(actions)};
    Buffer text = {0};
    bool states_content = true;
    for (size_t i = 0; i < ordered.actions.count; i++) {
        const Action *action = &ordered.actions.items[i];
        states_content &= !action_has_output(action) || action->new_hash.kind != DIGEST_NONE;
        append_action(action, &text);
    }
    for (JointSide side = 0; side < JOINT_COUNT; side++) {
        const Digest hash = joint ? joint[side] : compact_joint_hash(&ordered, side, NULL);
        append_field(&text, digest_hex(&hash).text);
    }
    const Digest digest = digest_of_bytes(DIGEST_SHA256, text.bytes, text.size);
    buffer_free(&text);
    script_free(&ordered);
    return states_content ? digest : (Digest){0};
}

static bool hash_composed(PatchBuilder *builder, Work *work, Error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < builder->script.actions.count; i++) {
        Action *action = &builder->script.actions.items[i];
        if (!action_has_output(action) || action->new_hash.kind != DIGEST_NONE)
            continue;
        Source *content = NULL;
        ok = target_open(builder->plan, builder->entry_of[i], &content, work, error) &&
             digest_of_source(DIGEST_SHA256, content, &action->new_hash, work, error);
        source_release(content);
    }
    return ok;
}

/* What an MD5 list does not cover is forced by `build`, but not by a mere check. */
static bool is_as_built(const Plan *plan)
{
    for (EntryId id = ROOT_ENTRY; plan->only_checks && id < plan->entries.count; id++)
        if (plan_entry(plan, id)->compared.uncovered)
            return false;
    Notes conflicts = {0};
    plan_find_conflicts(plan, &conflicts);
    const bool has_conflicts = conflicts.count > 0;
    notes_free(&conflicts);
    return !has_conflicts;
}

static bool digest_comparison(const Plan *plan, PlanDigests *digests, Work *work, Error *error)
{
    PatchBuilder builder = {.plan = plan, .options = &(BuildOptions){0}};
    const bool buildable = is_as_built(plan);
    const bool ok = (!buildable || (builder_list_actions(&builder, work, error) &&
                                    hash_composed(&builder, work, error))) &&
                    tree_digests_of_plan(plan, &builder.script, &digests->found, work, error);
    if (ok && buildable)
        digests->changes = digest_of_changes(&builder.script.actions, NULL);
    else
        digests->found.of[TREE_TARGET] = (Digest){0};
    builder_free(&builder);
    return ok;
}

/* Only a compact patch's decoded output tells its full hash. */
static bool lengthen_hash(const Tree *outputs, Action *action, Work *work, Error *error)
{
    if (!action_has_output(action) || action->new_hash.kind != DIGEST_SHORT)
        return true;
    const NodeId node = tree_find(outputs, action->path);
    Source *content = NULL;
    const bool ok = node == NO_NODE || !tree_has_bytes(outputs, node) ||
                    (tree_open_content(outputs, node, &content, error) &&
                     digest_of_source(DIGEST_SHA256, content, &action->new_hash, work, error));
    source_release(content);
    return ok;
}

static bool digest_patch(const Plan *plan, PlanDigests *digests, Work *work, Error *error)
{
    const PatchContents *contents = plan->supply;
    const Patch *patch = contents->patch;
    digests->stated = patch->script.digests;
    digests->changes = digest_of_changes(&patch->script.actions,
                                         patch->compact ? patch->compact->joint_hashes : NULL);
    if (!contents->base)
        return true;
    Actions actions = {0};
    bool ok = contents->base->folder < 0 || disk_measure_all(contents->base, work, error);
    for (size_t i = 0; ok && i < patch->script.actions.count; i++) {
        Action action = patch->script.actions.items[i];
        ok = lengthen_hash(plan->tree[SIDE_NEW], &action, work, error);
        array_push(&actions, action);
    }
    ok = ok && tree_digests_of_base(contents->base, &actions, &digests->found, work, error);
    array_free(&actions);
    return ok;
}

bool plan_digests(const Plan *plan, PlanDigests *digests, Work *work, Error *error)
{
    return plan->finished ? digest_patch(plan, digests, work, error)
                          : digest_comparison(plan, digests, work, error);
}
