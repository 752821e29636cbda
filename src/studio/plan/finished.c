#include "studio/plan/finished.h"

#include "studio/plan/stages.h"

typedef ARRAY(EntryRange) EntryRanges;

/* A change of type gives two entries one path. */
static EntryId find_given(const Plan *plan, const GivenChange *given)
{
    const EntryId first = plan_find(plan, given->path);
    if (first == NO_ENTRY)
        return NO_ENTRY;
    const Namesakes named =
        plan_children_named(plan, plan_entry(plan, first)->parent, plan_name(plan, first));
    for (size_t i = 0; i < named.count; i++)
        if (plan_entry(plan, named.items[i])->kind == given->kind)
            return named.items[i];
    return NO_ENTRY;
}

static void take_change(Plan *plan, const GivenChange *given, EntryRanges *ranges,
                        MeasuredCosts *costs)
{
    const EntryId id = find_given(plan, given);
    if (id == NO_ENTRY)
        return;
    Entry *entry = plan_edit(plan, id);
    entry->given = (uint8_t)given->decision;
    if (entry->kind != NODE_FOLDER && plan_node(plan, id, SIDE_OLD) &&
        plan_node(plan, id, SIDE_NEW))
        entry->change = (uint8_t)given->change;
    if (given->cost.bytes > 0) {
        array_push(costs, given->cost);
        costs->items[costs->count - 1].entry = id;
    }
    if (given->note)
        array_push(&plan->notes, (EntryNote){id, string_copy(given->note)});
    if (!given->by_members)
        return;
    entry->package = PACKAGE_OPEN;
    entry->opened.both_open = true;
    const EntryRange members = merge_descendants(plan, id);
    plan_edit(plan, id)->opened.repacked = members.first == members.end;
    array_push(ranges, members);
}

/* Without the old bytes, every member of a replaced package would seem to be new. */
static bool open_whole_package(Plan *plan, EntryId id, Work *work, Error *error)
{
    const Entry *entry = plan_entry(plan, id);
    if (entry->package != PACKAGE_UNKNOWN || !entry_brings_content(entry) ||
        (entry->change == CHANGE_REPLACE && !plan_has_bytes(plan, id, SIDE_OLD)))
        return true;
    if (!members_open(plan, id, work, error))
        return false;
    plan_edit(plan, id)->opened.indivisible |= plan_entry(plan, id)->opened.both_open;
    return true;
}

bool plan_take_changes(Plan *plan, const GivenChanges *changes, Work *work, Error *error)
{
    static const Rules no_rules;
    EntryRanges ranges = {0};
    MeasuredCosts costs = {0};
    plan->finished = true;
    array_push(&ranges, merge_trees(plan));
    for (size_t i = 0; i < changes->count; i++)
        take_change(plan, &changes->items[i], &ranges, &costs);

    bool ok = true;
    const size_t given_entries = plan->entries.count;
    work_begin(work, "opening packages", 0, 0);
    for (EntryId id = ROOT_ENTRY; ok && id < given_entries; id++)
        ok = open_whole_package(plan, id, work, error);
    work_begin(work, "looking for moves", 0, 0);
    for (size_t i = 0; ok && i < ranges.count; i++)
        ok = moves_find_twins(plan, ranges.items[i], NULL, work, error);
    array_free(&ranges);
    ok = ok && plan_decide(plan, &no_rules, work, error);
    if (ok && costs.count > 0)
        plan_take_costs(plan, &costs);
    array_free(&costs);
    return ok;
}
