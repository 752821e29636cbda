/* Which mark an entry has. */
#include "core/base/arithmetic.h"
#include "studio/plan/stages.h"

/* A merge puts lines in any order, so order decides only among the marks that state no sides. */
static int strength_of(const Rule *rule)
{
    if (rule->kind == RULE_REVIEWED && rule->sides == SIDES_UNSTATED)
        return 0;
    return rule->stale ? 1 : 2;
}

uint32_t marks_stronger(const Plan *plan, uint32_t left, uint32_t right)
{
    if (left == 0 || right == 0)
        return MAX(left, right);
    Rule *const *rules = plan->rules->list.items;
    const int lead = strength_of(rules[left - 1]) - strength_of(rules[right - 1]);
    if (lead == 0)
        return MAX(left, right);
    return lead > 0 ? left : right;
}

static Mark mark_of(const Rule *rule)
{
    if (!rule)
        return MARK_NONE;
    if (rule->stale)
        return MARK_STALE;
    return rule->kind == RULE_REJECT ? MARK_REJECTED : MARK_REVIEWED;
}

void marks_set(Plan *plan, EntryId id, const Rule *rule)
{
    while (rule && plan->marks.count <= id)
        array_push(&plan->marks, NULL);
    if (id < plan->marks.count)
        plan->marks.items[id] = rule;
    plan_edit(plan, id)->decided.reviewed = mark_of(rule) == MARK_REVIEWED;
}

static const Rule *own_mark(const Plan *plan, EntryId entry)
{
    return entry < plan->marks.count ? plan->marks.items[entry] : NULL;
}

const Rule *plan_mark_rule(const Plan *plan, EntryId entry)
{
    const Entry *found = plan_entry(plan, entry);
    const Rule *left_behind = found->change == CHANGE_ADD ? own_mark(plan, found->partner) : NULL;
    return mark_of(left_behind) == MARK_REJECTED ? left_behind : own_mark(plan, entry);
}

Mark plan_mark(const Plan *plan, EntryId entry)
{
    return mark_of(plan_mark_rule(plan, entry));
}

bool plan_reaches_players(const Plan *plan, EntryId id)
{
    const Entry *entry = plan_entry(plan, id);
    return plan_ships(plan, id) || (entry->decided.listed && entry->decision == DECISION_KEEP &&
                                    entry_brings_content(entry));
}

const char *mark_name(Mark mark)
{
    static const char *const names[] = {
        [MARK_REVIEWED] = "reviewed", [MARK_REJECTED] = "rejected", [MARK_STALE] = "stale"};
    return names[mark];
}
