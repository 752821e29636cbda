#include "studio/build/actions.h"

#include <string.h>

#include "core/base/limits.h"
#include "studio/build/clearing.h"
#include "studio/build/tree_digest.h"

/* A script's groups of actions, in the order that an updater working from the top needs. */
typedef enum {
    RANK_CLEARING_DELETE,
    RANK_ADD,
    RANK_DELETE,
    RANK_REPLACE,
} Rank;

typedef struct {
    const char *path;
    EntryId entry;
    ActionKind kind;
    Rank rank;
} Line;

typedef ARRAY(Line) Lines;

static ActionKind kind_of(const Entry *entry)
{
    if (entry->change == CHANGE_DELETE)
        return entry->kind == NODE_FOLDER ? ACTION_DELETE_FOLDER : ACTION_DELETE;
    if (entry->kind != NODE_FILE)
        return entry->kind == NODE_FOLDER ? ACTION_FOLDER : ACTION_LINK;
    if (entry->decision == DECISION_KEEP)
        return ACTION_KEEP;
    if (entry->change == CHANGE_ADD)
        return ACTION_ADD;
    const bool mode_alone = entry->change == CHANGE_MODE && entry->decision != DECISION_FORCE &&
                            !entry->decided.curated && !entry->decided.all_held;
    return mode_alone ? ACTION_MODE : ACTION_REPLACE;
}

static void add_line(PatchBuilder *builder, Lines *lines, EntryId id)
{
    const Entry *entry = plan_entry(builder->plan, id);
    Rank rank = entry->change == CHANGE_DELETE ? RANK_DELETE : RANK_REPLACE;
    if (entry->change == CHANGE_ADD || entry->decision == DECISION_KEEP)
        rank = RANK_ADD;
    char *path = plan_path_text(builder->plan, id);
    array_push(lines, (Line){.path = arena_copy(&builder->script.strings, path),
                             .entry = id,
                             .kind = kind_of(entry),
                             .rank = rank});
    free(path);
}

static void gather_lines(PatchBuilder *builder, Lines *lines)
{
    const Plan *plan = builder->plan;
    for (EntryId id = ROOT_ENTRY; (id = plan_next_listed(plan, id)) != NO_ENTRY;) {
        const Entry *entry = plan_entry(plan, id);
        if (entry->compared.member || entry->decision == DECISION_EXCLUDE ||
            (entry->decision == DECISION_KEEP && entry->change == CHANGE_DELETE))
            continue;
        add_line(builder, lines, id);
        if (plan_action(plan, id) == CHANGE_MOVE)
            add_line(builder, lines, entry->partner);
    }
}

static void rank_clearing_deletes(Lines *lines)
{
    Additions additions = {0};
    for (size_t i = 0; i < lines->count; i++)
        if (lines->items[i].rank == RANK_ADD)
            additions_add(&additions, lines->items[i].path);
    additions_finish(&additions);
    for (size_t i = 0; i < lines->count; i++)
        if (lines->items[i].rank == RANK_DELETE &&
            additions_blocked_by(&additions, lines->items[i].path))
            lines->items[i].rank = RANK_CLEARING_DELETE;
    additions_free(&additions);
}

static int order_lines(const void *left_item, const void *right_item)
{
    const Line *left = left_item, *right = right_item;
    return left->rank != right->rank ? ORDER_OF(left->rank, right->rank)
                                     : strcmp(left->path, right->path);
}

static bool read_target(PatchBuilder *builder, EntryId id, Side side, const char **target,
                        Error *error)
{
    const NodeId node = plan_entry(builder->plan, id)->node[side];
    if (node == NO_NODE)
        return true;
    Buffer text = {0};
    const bool ok = tree_read_link(builder->plan->tree[side], node, &text, error);
    *target = arena_copy(&builder->script.strings, buffer_text(&text));
    buffer_free(&text);
    return ok;
}

static bool add_action(PatchBuilder *builder, const Line *line, Error *error)
{
    const Entry *entry = plan_entry(builder->plan, line->entry);
    Action action = action_new(line->kind, line->path);
    action.forced = entry->decision == DECISION_FORCE;
    action.kept = entry->decision == DECISION_KEEP;
    if (entry->kind == NODE_LINK &&
        (!read_target(builder, line->entry, SIDE_NEW, &action.target, error) ||
         (!action.kept && !read_target(builder, line->entry, SIDE_OLD, &action.old_target, error))))
        return false;
    builder->entry_of[builder->script.actions.count] = line->entry;
    array_push(&builder->script.actions, action);
    return true;
}

Side builder_shipped_side(const PatchBuilder *builder, size_t action)
{
    return plan_entry(builder->plan, builder->entry_of[action])->decided.all_held ? SIDE_OLD
                                                                                  : SIDE_NEW;
}

typedef struct {
    PatchBuilder *builder;
    Work *work;
} Hashing;

static bool hash_action(void *context, size_t index, unsigned thread, Error *error)
{
    (void)thread;
    const Hashing *hashing = context;
    const Plan *plan = hashing->builder->plan;
    Action *action = &hashing->builder->script.actions.items[index];
    const EntryId id = hashing->builder->entry_of[index];
    const Entry *entry = plan_entry(plan, id);
    const Side side = builder_shipped_side(hashing->builder, index);
    const Node *old = plan_node(plan, id, SIDE_OLD), *shipped = plan_node(plan, id, side);
    if (entry->kind != NODE_FILE)
        return true;
    if (old && !action->forced && !action->kept && action->kind != ACTION_MODE &&
        !tree_digest(plan->tree[SIDE_OLD], entry->node[SIDE_OLD], &action->old_hash, hashing->work,
                     error))
        return false;
    if (shipped) {
        action->executable = shipped->executable;
        action->keeps_mode = action_has_output(action) && plan_lacks_mode(plan, id, side);
        action->new_size = shipped->size;
    }
    return (!shipped || entry->decided.composed ||
            tree_digest(plan->tree[side], entry->node[side], &action->new_hash, hashing->work,
                        error)) &&
           work_advance(hashing->work, 1, 0, error);
}

bool builder_list_actions(PatchBuilder *builder, Work *work, Error *error)
{
    Lines lines = {0};
    gather_lines(builder, &lines);
    rank_clearing_deletes(&lines);
    array_sort(&lines, order_lines);
    builder->entry_of = memory_zeroed(lines.count, sizeof(EntryId));
    bool ok = lines.count <= LIMIT_SCRIPT_ACTIONS ||
              error_set(error, "the patch would have more than the limit of %d actions",
                        LIMIT_SCRIPT_ACTIONS);
    for (size_t i = 0; ok && i < lines.count; i++)
        ok = add_action(builder, &lines.items[i], error);
    work_begin(work, "hashing", lines.count, 0);
    array_free(&lines);
    return ok && work_each(work, builder->script.actions.count, hash_action,
                           &(Hashing){builder, work}, error);
}

/* The first release named no reviewers, so what it could build keeps its bytes. */
static bool is_signed_off(const Plan *plan)
{
    for (size_t i = 0; i < plan->rules->list.count; i++)
        if (plan->rules->list.items[i]->by)
            return true;
    return false;
}

bool builder_state_digests(PatchBuilder *builder, Work *work, Error *error)
{
    return !is_signed_off(builder->plan) ||
           tree_digests_of_plan(builder->plan, &builder->script, &builder->script.digests, work,
                                error);
}

void builder_free(PatchBuilder *builder)
{
    script_free(&builder->script);
    free(builder->entry_of);
    array_free(&builder->beyond_zip);
    array_free(&builder->mapped);
}
