/* Which entries are lines of the plan, and what they add up to. */

#include "core/base/arithmetic.h"
#include "studio/plan/hunks.h"
#include "studio/plan/stages.h"

/* Typical sizes of what the folder form holds besides payloads. */
enum {
    SCRIPT_BYTES = 240,
    ACTION_BYTES = 120,
    HASH_BYTES = 75,
    LAYOUT_BYTES = 200,
    LAYOUT_BYTES_PER_LINE = 40,
};

static void tally_add(Tally *sum, const Tally *part)
{
    for (Change change = 0; change < CHANGE_COUNT; change++)
        sum->shipped[change] += part->shipped[change];
    sum->held += part->held;
    sum->forced += part->forced;
    sum->kept += part->kept;
    sum->counted += part->counted;
    sum->reviewed += part->reviewed;
    sum->stale += part->stale;
    sum->rejected += part->rejected;
    sum->unreviewed += part->unreviewed;
    sum->lines += part->lines;
    sum->cost += part->cost;
    sum->may_add += part->may_add;
    sum->may_save += part->may_save;
}

static uint64_t cost_whole(const Plan *plan, EntryId id)
{
    const Entry *entry = plan_entry(plan, id);
    const Node *node = plan_node(plan, id, entry->decided.all_held ? SIDE_OLD : SIDE_NEW);
    if (entry->decision == DECISION_EXCLUDE || (entry->decision == DECISION_KEEP && !node))
        return 0;
    const Change action = plan_action(plan, id);
    if (!node || node->kind != NODE_FILE ||
        (action == CHANGE_MODE && entry->decision == DECISION_INCLUDE))
        return ACTION_BYTES;
    return ACTION_BYTES + node->size + (action == CHANGE_REPLACE ? HASH_BYTES : 0) +
           (action == CHANGE_MOVE ? ACTION_BYTES : 0);
}

static int order_costs(const void *left, const void *right)
{
    return ORDER_OF(((const MeasuredCost *)left)->entry, ((const MeasuredCost *)right)->entry);
}

static MeasuredCost find_measured(const Plan *plan, EntryId id)
{
    const MeasuredCost *found = bsearch(&(MeasuredCost){.entry = id}, plan->measured.items,
                                        plan->measured.count, sizeof *found, order_costs);
    return found ? *found : (MeasuredCost){0};
}

/* What was not measured by itself, as a member is not, may cost anything up to a bound. */
static void price_as_measured(const Plan *plan, EntryId id, Tally *tally)
{
    EntryId file = id;
    while (plan_entry(plan, file)->compared.member)
        file = plan_entry(plan, file)->parent;
    const MeasuredCost measured = find_measured(plan, file);
    if (measured.bytes == 0 || file != id) {
        tally->cost =
            measured.bytes > 0 ? MIN(tally->cost, measured.bytes + measured.may_add) : tally->cost;
        tally->may_save = tally->cost;
        return;
    }
    tally->cost = measured.bytes;
    tally->may_add = measured.may_add;
    tally->may_save = measured.may_save;
    if (plan_action(plan, id) == CHANGE_MOVE)
        tally->cost += find_measured(plan, plan_entry(plan, id)->partner).bytes;
}

static void price_whole(const Plan *plan, EntryId id, Tally *tally)
{
    const Entry *entry = plan_entry(plan, id);
    const Node *node = plan_node(plan, id, SIDE_NEW);
    tally->cost = cost_whole(plan, id);
    tally->may_add = tally->may_save = 0;
    if (plan->measured.count > 0 && tally->cost > 0)
        price_as_measured(plan, id, tally);
    if (plan->finished || plan->measured.count > 0 || !node || tally->cost <= node->size)
        return;
    if (entry->compared.may_repeat)
        tally->may_save = node->size;
    /* If its compressor is none that a player has, the Layout holds a member once more. */
    if (entry->compared.member && node->origin == ORIGIN_PACKAGE && node->kind == NODE_FILE) {
        const Stored *stored = &plan->tree[SIDE_NEW]->stored.items[node->stored];
        tally->may_add = stored->codec == CODEC_NONE ? 0 : stored->stored_size;
    }
}

static void price_by_members(const Plan *plan, EntryId id, const Tally *members, Tally *tally)
{
    const uint32_t place = plan_entry(plan, id)->tally;
    const bool has_doubt =
        plan_entry(plan, id)->child_count > 0 && place < plan->packing_doubts.count;
    const uint64_t whole = tally->cost;
    const uint64_t likely = ACTION_BYTES + 2 * HASH_BYTES + members->cost + LAYOUT_BYTES +
                            (uint64_t)LAYOUT_BYTES_PER_LINE * (members->counted - members->held);
    if (plan->finished) {
        tally->cost = likely;
        return;
    }
    const uint64_t limit = whole + PLAN_WHOLE_PACKAGE_SAVING;
    if (limit <= likely)
        return;
    const uint64_t most =
        likely + members->may_add + (has_doubt ? plan->packing_doubts.items[place] : 0);
    tally->cost = likely;
    tally->may_add = MIN(most, limit) - likely;
    tally->may_save = members->may_save;
}

static void price_package(const Plan *plan, EntryId id, const Tally *members, Tally *tally)
{
    const Entry *entry = plan_entry(plan, id);
    price_whole(plan, id, tally);
    if (plan->measured.count > 0)
        return;
    if (entry->decided.composed && !entry->opened.both_open) {
        tally->cost = MIN(tally->cost, members->cost);
        tally->may_save = MIN(tally->may_save, tally->cost);
    } else if (tally->cost > 0 && entry->opened.both_open && !entry->opened.indivisible &&
               !entry->opened.ships_whole && !entry->compared.member &&
               entry->decision == DECISION_INCLUDE) {
        price_by_members(plan, id, members, tally);
    }
}

static Tally tally_of_line(const Plan *plan, EntryId id)
{
    const Entry *entry = plan_entry(plan, id);
    Tally tally = {0};
    if (!entry->decided.listed)
        return tally;
    /* Both ends of a held move are lines, but it counts once, as it does when it ships. */
    if (entry->change == CHANGE_DELETE && entry->partner != NO_ENTRY)
        return (Tally){.lines = 1};
    tally.shipped[plan_action(plan, id)] = plan_ships(plan, id);
    tally.held = entry->decision == DECISION_EXCLUDE || plan_hunks(plan, id);
    tally.forced = entry->decision == DECISION_FORCE;
    tally.kept = entry->decision == DECISION_KEEP;
    const Mark mark = plan_mark(plan, id);
    const bool arrives = plan_reaches_players(plan, id);
    tally.reviewed = mark == MARK_REVIEWED;
    tally.rejected = arrives && mark == MARK_REJECTED && !entry->decided.all_held;
    tally.unreviewed = arrives && mark != MARK_REVIEWED;
    tally.stale = entry->decided.stale;
    tally.counted = tally.lines = 1;
    price_whole(plan, id, &tally);
    return tally;
}

static bool is_line(const Entry *entry)
{
    if (entry->compared.uncovered && entry->decision == DECISION_INCLUDE)
        return false;
    if (entry->change == CHANGE_DELETE)
        return entry->partner == NO_ENTRY || entry->decision != DECISION_INCLUDE;
    if (entry->change != CHANGE_NONE)
        return true;
    return (entry->decision == DECISION_FORCE || entry->decision == DECISION_KEEP) &&
           (entry->kind != NODE_FOLDER || entry->child_count == 0);
}

static bool lists_members(const Entry *package)
{
    if (package->change == CHANGE_DELETE || package->decision == DECISION_KEEP)
        return false;
    return package->opened.both_open || package->decided.curated;
}

static void add_package_line(Plan *plan, EntryId id, Tally *tally)
{
    Entry *entry = plan_edit(plan, id);
    const Tally members = *tally;
    entry->decided.listed |= members.lines > 0;
    if (members.lines == 0 || entry->opened.bundle) {
        *tally = tally_of_line(plan, id);
        tally->lines += members.lines;
        /* A bundle that a rule would split cannot ship as it is. */
        tally->held |= entry->opened.bundle && entry->decided.composed;
    } else {
        tally->lines++;
        tally->stale += entry->decided.stale && members.stale == 0;
        tally->forced += entry->decision == DECISION_FORCE;
    }
    if (entry->decided.listed && (members.lines > 0 || entry->change == CHANGE_REPLACE))
        price_package(plan, id, &members, tally);
}

static void tally_entry(Plan *plan, EntryId id, bool may_list, Tally *sum)
{
    Entry *entry = plan_edit(plan, id);
    const bool is_package = entry->package == PACKAGE_OPEN;
    plan_read_ahead(plan, id);
    entry->decided.listed = may_list && is_line(entry);
    if (!entry->decided.listed && entry->child_count == 0)
        return;
    Tally tally = is_package ? (Tally){0} : tally_of_line(plan, id);
    for (EntryId child = entry->first_child; child < entry->first_child + entry->child_count;
         child++)
        tally_entry(plan, child, may_list && (!is_package || lists_members(entry)), &tally);
    if (is_package)
        add_package_line(plan, id, &tally);
    if (entry->child_count > 0)
        plan->tallies.items[entry->tally] = tally;
    tally_add(sum, &tally);
}

static void keep_real_cost(Plan *plan)
{
    if (!plan->finished)
        return;
    Tally *root = &plan->tallies.items[plan_entry(plan, ROOT_ENTRY)->tally];
    root->cost = plan->patch_bytes;
    root->may_add = root->may_save = 0;
}

void tally_lines(Plan *plan)
{
    tally_entry(plan, ROOT_ENTRY, true, &(Tally){0});
    keep_real_cost(plan);
}

void plan_take_costs(Plan *plan, MeasuredCosts *costs)
{
    array_free(&plan->measured);
    plan->measured = *costs;
    *costs = (MeasuredCosts){0};
    array_sort(&plan->measured, order_costs);
    tally_lines(plan);
}

/* Takes the children's stored tallies as they are. */
static void sum_folder(Plan *plan, EntryId id)
{
    const Entry *folder = plan_entry(plan, id);
    Tally tally = tally_of_line(plan, id);
    for (EntryId child = folder->first_child; child < folder->first_child + folder->child_count;
         child++) {
        if (plan_entry(plan, child)->child_count > 0)
            tally_add(&tally, &plan->tallies.items[plan_entry(plan, child)->tally]);
        else
            tally_entry(plan, child, true, &tally);
    }
    plan->tallies.items[folder->tally] = tally;
}

static int order_last_first(const void *left, const void *right)
{
    return ORDER_OF(*(const EntryId *)right, *(const EntryId *)left);
}

void tally_around(Plan *plan, const EntryList *tops)
{
    EntryList above = {0};
    for (size_t i = 0; i < tops->count; i++) {
        tally_entry(plan, tops->items[i], true, &(Tally){0});
        for (EntryId id = tops->items[i]; (id = plan_entry(plan, id)->parent) != NO_ENTRY;)
            array_push(&above, id);
    }
    /* Children have larger ids than their parents, and so are summed first. */
    array_sort(&above, order_last_first);
    for (size_t i = 0; i < above.count; i++)
        if (i == 0 || above.items[i] != above.items[i - 1])
            sum_folder(plan, above.items[i]);
    array_free(&above);
    keep_real_cost(plan);
}

Tally plan_tally(const Plan *plan, EntryId id)
{
    const Entry *entry = plan_entry(plan, id);
    Tally tally =
        entry->child_count > 0 ? plan->tallies.items[entry->tally] : tally_of_line(plan, id);
    if (id == ROOT_ENTRY && tally.cost > 0 && !plan->finished && plan->measured.count == 0)
        tally.cost += SCRIPT_BYTES;
    return tally;
}
