/* Deciding again only where the rules differ from those of last time. */

#include "core/base/arithmetic.h"
#include "studio/plan/stages.h"

/* With more rules than this to follow up, the whole plan is decided. */
enum {
    MOST_CHANGED_RULES = 256
};

typedef struct {
    Plan *plan;
    EntryList tops;   /* no members, so all that is above them is a folder */
    uint32_t *places; /* by a rule's earlier place: its present one, or 0 */
    size_t changed;
} Revision;

/* Adds all that the rule can match. A package is taken whole: its members bear on each other. */
static bool add_reach(Revision *revision, const Rule *rule)
{
    const Pattern *pattern = &rule->pattern;
    if (!pattern->exact || ++revision->changed > MOST_CHANGED_RULES)
        return false;
    EntryId folder = ROOT_ENTRY;
    for (size_t i = 0; folder != NO_ENTRY && i < pattern->segments.count; i++) {
        const char *name = pattern->segments.items[i].text;
        for (EntryId file = plan_child(revision->plan, folder, name, false); file != NO_ENTRY;
             file = plan_namesake(revision->plan, file))
            array_push(&revision->tops, file);
        folder = plan_child(revision->plan, folder, name, true);
    }
    if (folder != NO_ENTRY)
        array_push(&revision->tops, folder);
    return true;
}

static bool comes_soon(const RuleList *list, size_t from, const Rule *rule)
{
    for (size_t i = from; i < MIN(list->count, from + MOST_CHANGED_RULES); i++)
        if (list->items[i] == rule)
            return true;
    return false;
}

/* A stale rule counts as changed, because a mark that renews it gets its content in place. */
static bool compare_lists(Revision *revision, const RuleList *before, const RuleList *after)
{
    bool ok = true;
    for (size_t was = 0, now = 0; ok && (was < before->count || now < after->count);) {
        if (was < before->count && !comes_soon(after, now, before->items[was])) {
            ok = add_reach(revision, before->items[was++]);
        } else if (was == before->count || before->items[was] != after->items[now]) {
            ok = add_reach(revision, after->items[now++]);
        } else {
            ok = !after->items[now]->stale || add_reach(revision, after->items[now]);
            revision->places[++was] = (uint32_t)++now;
        }
    }
    return ok;
}

/* Rules that search are tried only near the tops, so what they matched is carried over. */
static bool match_again(const Revision *revision, RuleMatches *matches, Work *work, Error *error)
{
    Plan *plan = revision->plan;
    bool *matched = plan->rule_matched;
    plan->rule_matched = NULL;
    const bool ok = match_rules(plan, &revision->tops, matches, work, error);
    for (size_t i = 0; i < plan->decided_by.count; i++)
        if (revision->places[i + 1] > 0)
            plan->rule_matched[revision->places[i + 1] - 1] |= matched[i];
    free(matched);
    return ok;
}

/* A twin far from any changed rule may gain or lose its partner, and is then a top too.
 * So is the new path of a move whose old path was decided, for it takes a rejection from there. */
static void pair_group(Revision *revision, const bool *decided, size_t first, size_t end)
{
    Plan *plan = revision->plan;
    EntryId *partners = memory_zeroed(end - first, sizeof *partners);
    for (size_t i = first; i < end; i++)
        partners[i - first] = plan_entry(plan, plan->twins.items[i].entry)->partner;
    moves_pair(plan, first, end);
    /* Twins share a container, so members that differ are beneath a top already. */
    for (size_t i = first; i < end; i++) {
        const Entry *twin = plan_entry(plan, plan->twins.items[i].entry);
        const bool follows = twin->change == CHANGE_ADD && twin->partner != NO_ENTRY &&
                             decided[twin->partner] && !decided[plan->twins.items[i].entry];
        if ((follows || twin->partner != partners[i - first]) && !twin->compared.member)
            array_push(&revision->tops, plan->twins.items[i].entry);
    }
    free(partners);
}

static void mark_beneath(const Plan *plan, EntryId top, bool *marks)
{
    const Entry *entry = plan_entry(plan, top);
    marks[top] = true;
    for (uint32_t i = 0; i < entry->child_count; i++)
        mark_beneath(plan, entry->first_child + i, marks);
}

static void pair_again(Revision *revision)
{
    const Plan *plan = revision->plan;
    bool *decided = memory_zeroed(plan->entries.count, sizeof *decided);
    for (size_t i = 0; i < revision->tops.count; i++)
        mark_beneath(plan, revision->tops.items[i], decided);
    for (size_t next = 0; next < plan->twins.count;) {
        const Twin twin = plan->twins.items[next++];
        if (!decided[twin.entry])
            continue;
        next = moves_group_end(plan, twin.group);
        pair_group(revision, decided, twin.group, next);
    }
    free(decided);
}

/* False if the whole plan must be decided after all, which also reports any failure. */
static bool revise(Revision *revision, Work *work)
{
    Plan *plan = revision->plan;
    const size_t entry_count = plan->entries.count;
    RuleMatches matches = {0};
    Error ignored;
    const bool ok = compare_lists(revision, &plan->decided_by, &plan->rules->list) &&
                    match_again(revision, &matches, work, &ignored) &&
                    plan->entries.count == entry_count;
    if (ok)
        decide_number_rules(plan, revision->places);
    for (size_t i = 0; ok && i < revision->tops.count; i++)
        decide_beneath(plan, &matches, revision->tops.items[i]);
    matches_free(&matches);
    if (!ok)
        return false;
    pair_again(revision);
    tally_around(plan, &revision->tops);
    decide_note_rules(plan, true);
    return true;
}

bool plan_revise(Plan *plan, EntryList *tops, Work *work, Error *error)
{
    Revision revision = {.plan = plan,
                         .places = memory_zeroed(plan->decided_by.count + 1, sizeof(uint32_t))};
    const bool revised = plan->revisable && revise(&revision, work);
    for (size_t i = 0; revised && i < revision.tops.count; i++)
        array_push(tops, revision.tops.items[i]);
    array_free(&revision.tops);
    free(revision.places);
    if (revised)
        return true;
    array_push(tops, ROOT_ENTRY);
    return plan_decide(plan, plan->rules, work, error);
}
