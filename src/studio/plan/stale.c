/* Decisions and marks that were made on content which has changed since. */
#include "studio/plan/stages.h"

typedef struct {
    const Plan *plan;
    Rules *rules;
    Work *work;
} StaleSearch;

static bool has_content(const Plan *plan, EntryId entry, const Digest *content, bool *same,
                        Work *work, Error *error)
{
    Digest digest = {0};
    if (plan_entry(plan, entry)->kind != NODE_FOLDER &&
        !plan_fingerprint(plan, entry, &digest, work, error) && error->kind != ERROR_FORMAT)
        return false;
    *same = digest_matches(&digest, content);
    return true;
}

static EntryId last_namesake(const Plan *plan, EntryId entry)
{
    const EntryId namesake = plan_namesake(plan, entry);
    return namesake != NO_ENTRY ? namesake : entry;
}

static MarkedSides sides_of(const Plan *plan, EntryId entry)
{
    if (!plan_node(plan, entry, SIDE_OLD))
        return SIDES_NEW_ONLY;
    return plan_node(plan, last_namesake(plan, entry), SIDE_NEW) ? SIDES_BOTH : SIDES_OLD_ONLY;
}

/* Reads nothing where `change->content` is the old content too. */
static bool fingerprint_old(const Plan *plan, EntryId id, MarkedChange *change, Work *work,
                            Error *error)
{
    const Entry *entry = plan_entry(plan, id);
    if (change->sides == SIDES_NEW_ONLY)
        return true;
    const Listed *listed = tree_listed(plan->tree[SIDE_OLD], entry->node[SIDE_OLD]);
    if (plan->finished && listed)
        change->old_content = listed->digest;
    else if (change->sides == SIDES_OLD_ONLY || entry->change == CHANGE_NONE ||
             entry->change == CHANGE_MODE)
        change->old_content = change->content;
    else
        return tree_digest(plan->tree[SIDE_OLD], entry->node[SIDE_OLD], &change->old_content, work,
                           error);
    return true;
}

bool plan_fingerprint_change(const Plan *plan, EntryId entry, MarkedChange *change, Work *work,
                             Error *error)
{
    *change = (MarkedChange){.sides = sides_of(plan, entry)};
    return plan_fingerprint(plan, last_namesake(plan, entry), &change->content, work, error) &&
           fingerprint_old(plan, entry, change, work, error);
}

/* A patch states no hash of what it does not check, and that is no sign of a difference. */
static bool may_match(const Plan *plan, const Digest *marked, const Digest *found)
{
    return marked->kind == DIGEST_NONE || (plan->finished && found->kind == DIGEST_NONE) ||
           digest_matches(marked, found);
}

/* A patch has a composed file where marks were made on the new one that its hunks came from. */
static void trace_composed(const StaleSearch *search, const Rule *mark, EntryId entry,
                           Digest *found)
{
    const RuleList *list = &search->rules->list;
    if (!search->plan->finished || may_match(search->plan, &mark->content, found))
        return;
    for (size_t i = 0; i < list->count; i++) {
        const Rule *rule = list->items[i];
        if (rule->kind == RULE_HUNKS && digest_matches(&rule->hunks.result, found) &&
            plan_find_named(search->plan, &rule->pattern) == entry) {
            *found = rule->content;
            return;
        }
    }
}

static bool check_review(const StaleSearch *search, Rule *mark, EntryId entry, Error *error)
{
    const Plan *plan = search->plan;
    MarkedChange now;
    if (!plan_fingerprint_change(plan, entry, &now, search->work, error)) {
        mark->stale = true;
        return error->kind == ERROR_FORMAT;
    }
    trace_composed(search, mark, entry, &now.content);
    /* Nor does it say whether the old side had a file that it forces or keeps. */
    const bool tells_sides = !plan->finished || plan_entry(plan, entry)->given == DECISION_INCLUDE;
    mark->stale = (tells_sides && mark->sides != now.sides) ||
                  !may_match(plan, &mark->content, &now.content) ||
                  !may_match(plan, &mark->old_content, &now.old_content);
    return true;
}

/* It is what would ship that was rejected, whatever that replaces. In doubt the rejection stands.
 */
static bool check_rejection(const StaleSearch *search, Rule *mark, EntryId entry, Error *error)
{
    const Plan *plan = search->plan;
    const bool deletes = sides_of(plan, entry) == SIDES_OLD_ONLY;
    if (mark->sides == SIDES_OLD_ONLY || (deletes && mark->sides != SIDES_UNSTATED)) {
        mark->stale = deletes != (mark->sides == SIDES_OLD_ONLY);
        return true;
    }
    Digest now;
    if (!plan_fingerprint(plan, last_namesake(plan, entry), &now, search->work, error))
        return error->kind == ERROR_FORMAT;
    trace_composed(search, mark, entry, &now);
    mark->stale = mark->content.kind != DIGEST_NONE && now.kind != DIGEST_NONE &&
                  now.kind != DIGEST_MD5 && !digest_matches(&mark->content, &now);
    return true;
}

static bool check_mark(const StaleSearch *search, Rule *mark, Error *error)
{
    const EntryId entry = plan_find_named(search->plan, &mark->pattern);
    if (entry == NO_ENTRY)
        return true;
    mark->stale = plan_entry(search->plan, entry)->kind == NODE_FOLDER;
    return (mark->stale || (mark->kind == RULE_REJECT ? check_rejection : check_review)(
                               search, mark, entry, error)) &&
           work_advance(search->work, 1, 0, error);
}

/* Where a file became a link, the rule may have been made on either of the two entries. */
static bool check_rule(void *context, size_t index, unsigned thread, Error *error)
{
    (void)thread;
    const StaleSearch *search = context;
    Rule *rule = search->rules->list.items[index];
    rule->stale = false;
    if (rule->sides != SIDES_UNSTATED ||
        (rule->kind == RULE_REJECT && rule->content.kind != DIGEST_NONE))
        return check_mark(search, rule, error);
    if (rule->content.kind == DIGEST_NONE)
        return true;
    const EntryId first = plan_find_named(search->plan, &rule->pattern);
    bool same = first == NO_ENTRY;
    for (EntryId entry = first; !same && entry != NO_ENTRY;
         entry = plan_namesake(search->plan, entry))
        if (!has_content(search->plan, entry, &rule->content, &same, search->work, error))
            return false;
    rule->stale = !same;
    return work_advance(search->work, 1, 0, error);
}

bool plan_find_stale(Plan *plan, Rules *rules, Work *work, Error *error)
{
    work_begin(work, "checking earlier decisions", 0, 0);
    if (!work_each(work, rules->list.count, check_rule, &(StaleSearch){plan, rules, work}, error))
        return false;
    for (size_t i = 0; i < rules->list.count; i++)
        if (rules->list.items[i]->stale)
            return plan_decide(plan, rules, work, error);
    return true;
}
