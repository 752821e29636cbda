/* A package with some changes held: composed from the old and new members' stored bytes. */
#include "core/io/scratch.h"
#include "studio/build/target.h"
#include "studio/formats/formats.h"
#include "studio/plan/hunks.h"

typedef struct {
    const Plan *plan;
    Work *work;
    Package *side[SIDE_COUNT];     /* the old one may be NULL */
    EntryId *entry_of[SIDE_COUNT]; /* by member */
    ARRAY(Pick) picks;
    ARRAY(EntryId) picked; /* by pick */
} Composer;

EntryId target_next_member(const Plan *plan, EntryId package, EntryId entry)
{
    const EntryId next =
        plan_next(plan, entry, entry == package || plan_entry(plan, entry)->kind == NODE_FOLDER);
    return next != NO_ENTRY && plan_container(plan, next) == package ? next : NO_ENTRY;
}

uint32_t target_find_member(const Plan *plan, EntryId id, Side side, const Package *opened)
{
    const Entry *entry = plan_entry(plan, id);
    if (!opened || entry->node[side] == NO_NODE)
        return NO_MEMBER;
    Buffer name = {0};
    tree_path(plan->tree[side], tree_container(plan->tree[side], entry->node[side]),
              entry->node[side], &name);
    if (entry->kind == NODE_FOLDER)
        buffer_append_byte(&name, '/');
    const uint32_t member = package_find(opened, buffer_text(&name));
    buffer_free(&name);
    return member;
}

static void map_members(Composer *composer, EntryId package, Side side)
{
    const Plan *plan = composer->plan;
    const Package *opened = composer->side[side];
    composer->entry_of[side] = memory_zeroed(opened ? opened->members.count : 0, sizeof(EntryId));
    for (EntryId id = package; (id = target_next_member(plan, package, id)) != NO_ENTRY;) {
        const uint32_t member = target_find_member(plan, id, side, opened);
        if (member != NO_MEMBER)
            composer->entry_of[side][member] = id;
    }
}

static void pick(Composer *composer, EntryId id, Side side, uint32_t member)
{
    const Package *package = composer->side[side];
    array_push(&composer->picks,
               (Pick){.package = package,
                      .name = package->members.items[member].name,
                      .member = member,
                      .replaced = plan_entry(composer->plan, id)->decided.composed});
    array_push(&composer->picked, id);
}

/* What did not change keeps its old record, which the patch then need not describe. */
static void pick_in_new_order(Composer *composer)
{
    const Plan *plan = composer->plan;
    for (uint32_t member = 0; member < composer->side[SIDE_NEW]->members.count; member++) {
        const EntryId id = composer->entry_of[SIDE_NEW][member];
        if (!plan_in_target(plan, id))
            continue;
        const uint32_t old_member =
            target_find_member(plan, id, SIDE_OLD, composer->side[SIDE_OLD]);
        const bool as_before =
            plan_entry(plan, id)->change == CHANGE_NONE || plan_target_side(plan, id) == SIDE_OLD;
        if (as_before && old_member != NO_MEMBER)
            pick(composer, id, SIDE_OLD, old_member);
        else
            pick(composer, id, SIDE_NEW, member);
    }
}

static void pick_held_deletes(Composer *composer)
{
    const Plan *plan = composer->plan;
    for (uint32_t member = 0;
         composer->side[SIDE_OLD] && member < composer->side[SIDE_OLD]->members.count; member++) {
        const EntryId id = composer->entry_of[SIDE_OLD][member];
        if (target_find_member(plan, id, SIDE_NEW, composer->side[SIDE_NEW]) == NO_MEMBER &&
            plan_in_target(plan, id))
            pick(composer, id, SIDE_OLD, member);
    }
}

static bool compose(const Plan *plan, EntryId id, Source *const contents[SIDE_COUNT],
                    Source **composed, Work *work, Error *error);

static bool open_nested(void *context, size_t index, Source **content, Error *error)
{
    const Composer *composer = context;
    const EntryId id = composer->picked.items[index];
    Source *contents[SIDE_COUNT] = {NULL, NULL};
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const uint32_t member = target_find_member(composer->plan, id, side, composer->side[side]);
        if (member != NO_MEMBER)
            contents[side] = package_open_member(composer->side[side], member);
    }
    const bool ok = compose(composer->plan, id, contents, content, composer->work, error);
    source_release(contents[SIDE_OLD]);
    source_release(contents[SIDE_NEW]);
    return ok;
}

static bool produce_package(void *context, Sink sink, Error *error)
{
    Composer *composer = context;
    return package_compose(composer->side[SIDE_NEW], composer->picks.items, composer->picks.count,
                           (ContentOpener){open_nested, composer}, sink, composer->work, error);
}

static bool compose(const Plan *plan, EntryId id, Source *const contents[SIDE_COUNT],
                    Source **composed, Work *work, Error *error)
{
    if (plan_hunks(plan, id))
        return hunks_compose(plan, id, contents, composed, error);
    Composer composer = {.plan = plan, .work = work};
    /* Comparing has already held these packages to their budget. */
    PackageBudget budget = {UINT64_MAX, UINT64_MAX};
    bool ok = formats_open_in_tree(contents[SIDE_NEW], plan->tree[SIDE_NEW]->reading, &budget,
                                   &composer.side[SIDE_NEW], work, error) &&
              (!plan_entry(plan, id)->opened.both_open ||
               formats_open_in_tree(contents[SIDE_OLD], plan->tree[SIDE_OLD]->reading, &budget,
                                    &composer.side[SIDE_OLD], work, error));
    if (ok) {
        map_members(&composer, id, SIDE_OLD);
        map_members(&composer, id, SIDE_NEW);
        pick_in_new_order(&composer);
        pick_held_deletes(&composer);
        ok = scratch_spool(plan_name(plan, id), produce_package, &composer, composed, NULL, error);
    }
    for (Side side = 0; side < SIDE_COUNT; side++) {
        package_free(composer.side[side]);
        free(composer.entry_of[side]);
    }
    array_free(&composer.picks);
    array_free(&composer.picked);
    return ok || (error->kind == ERROR_FORMAT &&
                  error_prefix(error, "cannot compose %s", plan_name(plan, id)));
}

bool target_open(const Plan *plan, EntryId id, Source **content, Work *work, Error *error)
{
    const Entry *entry = plan_entry(plan, id);
    if (!entry->decided.composed)
        return plan_open_content(plan, id, plan_target_side(plan, id), content, error);
    Source *contents[SIDE_COUNT] = {NULL, NULL};
    const bool ok = plan_open_content(plan, id, SIDE_NEW, &contents[SIDE_NEW], error) &&
                    ((!entry->opened.both_open && !plan_hunks(plan, id)) ||
                     plan_open_content(plan, id, SIDE_OLD, &contents[SIDE_OLD], error)) &&
                    compose(plan, id, contents, content, work, error);
    source_release(contents[SIDE_OLD]);
    source_release(contents[SIDE_NEW]);
    return ok;
}
