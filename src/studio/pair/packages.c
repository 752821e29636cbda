/* The members of a pair of packages, set against each other. */
#include "studio/pair/candidates.h"

typedef struct {
    EntryId deleted, added;
    Change change;
} Namesake;

typedef struct {
    Plan *plan;
    Work *work;
    ARRAY(Namesake) namesakes;
} Mapping;

bool pair_is_unopened(const Plan *plan, EntryId entry)
{
    const Counterpart other = plan_counterpart(plan, entry);
    if (other.entry == NO_ENTRY || other.is_open || other.change != CHANGE_REPLACE)
        return false;
    return plan_entry(plan, entry)->package != PACKAGE_NO &&
           plan_entry(plan, other.entry)->package != PACKAGE_NO;
}

static void find_namesakes(Mapping *mapping, EntryId old_parent, EntryId new_parent)
{
    const Plan *plan = mapping->plan;
    const Entry *parent = plan_entry(plan, new_parent);
    for (EntryId id = parent->first_child; id < parent->first_child + parent->child_count; id++) {
        const NodeKind kind = plan_entry(plan, id)->kind;
        const EntryId old = plan_child(plan, old_parent, plan_name(plan, id), kind == NODE_FOLDER);
        if (old == NO_ENTRY || plan_entry(plan, old)->kind != kind)
            continue;
        array_push(&mapping->namesakes, (Namesake){.deleted = old, .added = id});
        if (kind == NODE_FOLDER)
            find_namesakes(mapping, old, id);
    }
}

static bool compare_namesakes(void *context, size_t index, unsigned thread, Error *error)
{
    (void)thread;
    const Mapping *mapping = context;
    Namesake *both = &mapping->namesakes.items[index];
    return work_advance(mapping->work, 1, 0, error) &&
           (plan_entry(mapping->plan, both->added)->kind == NODE_FOLDER ||
            pairing_compare(mapping->plan, both->deleted, both->added, &both->change, mapping->work,
                            error));
}

static void add_left_over(const Plan *plan, EntryId top, Pairing *pairing)
{
    const Entry *parent = plan_entry(plan, top);
    for (EntryId id = parent->first_child; id < parent->first_child + parent->child_count; id++)
        if (plan_entry(plan, id)->kind == NODE_FOLDER)
            add_left_over(plan, id, pairing);
        else if (plan_entry(plan, id)->kind == NODE_FILE && !plan_counterpart(plan, id).by_path)
            pairing_add(pairing, plan, id);
}

static bool map_members(Plan *plan, EntryId added, Work *work, Error *error)
{
    Counterpart other = plan_counterpart(plan, added);
    Mapping mapping = {.plan = plan, .work = work};
    find_namesakes(&mapping, other.entry, added);
    bool ok = work_each(work, mapping.namesakes.count, compare_namesakes, &mapping, error);
    for (size_t i = 0; ok && i < mapping.namesakes.count; i++) {
        const Namesake *both = &mapping.namesakes.items[i];
        plan_set_counterpart(plan, both->added,
                             (Counterpart){.entry = both->deleted,
                                           .change = (uint8_t)both->change,
                                           .by_path = true});
    }
    Pairing rest = {0};
    add_left_over(plan, other.entry, &rest);
    add_left_over(plan, added, &rest);
    ok = ok && pairing_run(&rest, plan, STAGE_DONE, work, error);
    if (ok) {
        pairing_apply(&rest, plan);
        other.is_open = true;
        plan_set_counterpart(plan, added, other);
    }
    pairing_free(&rest);
    array_free(&mapping.namesakes);
    return ok;
}

/* The adds go first: most are known by now to be no packages, and then the deletes stay shut. */
static bool open_ends(Plan *plan, const EntryList *adds, Work *work, Error *error)
{
    EntryList ends = {0};
    for (size_t i = 0; i < adds->count; i++)
        if (pair_is_unopened(plan, adds->items[i]))
            array_push(&ends, adds->items[i]);
    bool ok = plan_open_packages(plan, &ends, work, error);
    ends.count = 0;
    for (size_t i = 0; i < adds->count; i++)
        if (pair_is_unopened(plan, adds->items[i]))
            array_push(&ends, plan_counterpart(plan, adds->items[i]).entry);
    ok = ok && plan_open_packages(plan, &ends, work, error);
    array_free(&ends);
    return ok;
}

bool pairs_open(Plan *plan, const EntryList *adds, Work *work, Error *error)
{
    EntryList members = {0};
    bool ok = open_ends(plan, adds, work, error);
    for (size_t i = 0; ok && i < adds->count; i++) {
        if (!pair_is_unopened(plan, adds->items[i]))
            continue;
        ok = map_members(plan, adds->items[i], work, error);
        pair_list_members(plan, adds->items[i], false, &members);
    }
    ok = ok && (members.count == 0 || pairs_open(plan, &members, work, error));
    array_free(&members);
    return ok;
}

static void list_beneath(const Plan *plan, EntryId top, bool nested, EntryList *members)
{
    const Entry *parent = plan_entry(plan, top);
    for (EntryId id = parent->first_child; id < parent->first_child + parent->child_count; id++) {
        const Entry *member = plan_entry(plan, id);
        const Counterpart other = plan_counterpart(plan, id);
        if (member->kind == NODE_FOLDER && member->child_count > 0) {
            list_beneath(plan, id, nested, members);
            continue;
        }
        if (other.entry != NO_ENTRY &&
            (member->change == CHANGE_DELETE || (other.by_path && other.change == CHANGE_NONE)))
            continue;
        array_push(members, id);
        if (nested && other.is_open)
            pair_list_members(plan, id, true, members);
    }
}

void pair_list_members(const Plan *plan, EntryId added, bool nested, EntryList *members)
{
    list_beneath(plan, added, nested, members);
    list_beneath(plan, plan_counterpart(plan, added).entry, nested, members);
}
