/* Decisions that were made on content which has changed since. */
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

/* Where a file became a link, the rule may have been made on either of the two entries. */
static bool check_rule(void *context, size_t index, unsigned thread, Error *error)
{
    (void)thread;
    const StaleSearch *search = context;
    Rule *rule = search->rules->list.items[index];
    rule->stale = false;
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
