#include "ui/model/fingerprints.h"

typedef struct {
    Fingerprints *fingerprints;
    Work *work;
} Hashing;

/* A file that cannot be read leaves its rule without a fingerprint, and does not hold up the
 * others. */
static bool hash_one(void *context, size_t index, unsigned thread, Error *error)
{
    (void)thread;
    const Hashing *hashing = context;
    Fingerprints *fingerprints = hashing->fingerprints;
    Fingerprint *fingerprint = &fingerprints->waiting.items[index];
    if (fingerprint->done)
        return true;
    const Plan *plan = fingerprints->session->plan;
    MarkedChange *found = &fingerprint->found;
    if (!(rule_is_mark(fingerprint->rule)
              ? plan_fingerprint_change(plan, fingerprint->entry, found, hashing->work, error)
              : plan_fingerprint(plan, fingerprint->entry, &found->content, hashing->work,
                                 error))) {
        *found = (MarkedChange){0};
        if (error->kind == ERROR_CANCELLED)
            return false;
        if (!atomic_exchange(&fingerprints->failed, true))
            fingerprints->failure = *error;
    }
    fingerprint->done = true;
    return work_advance(hashing->work, 1, 0, error);
}

static bool hash_waiting(void *context, Work *work, Error *error)
{
    Fingerprints *fingerprints = context;
    return work_each(work, fingerprints->waiting.count, hash_one, &(Hashing){fingerprints, work},
                     error);
}

static void apply_done(Fingerprints *fingerprints)
{
    size_t kept = 0;
    for (size_t i = 0; i < fingerprints->waiting.count; i++) {
        const Fingerprint fingerprint = fingerprints->waiting.items[i];
        if (!fingerprint.done) {
            fingerprints->waiting.items[kept++] = fingerprint;
            continue;
        }
        fingerprint.rule->content = fingerprint.found.content;
        fingerprint.rule->old_content = fingerprint.found.old_content;
        fingerprint.rule->sides = fingerprint.found.sides;
    }
    fingerprints->session->unsaved |= kept < fingerprints->waiting.count;
    fingerprints->waiting.count = kept;
}

static void hashed(void *context, const Error *error)
{
    Fingerprints *fingerprints = context;
    if (error && error->kind == ERROR_CANCELLED) {
        fingerprints_resume(fingerprints);
        return;
    }
    jobs_interrupt(fingerprints->jobs);
    apply_done(fingerprints);
    fingerprints->fingerprinted(fingerprints->context, atomic_exchange(&fingerprints->failed, false)
                                                           ? &fingerprints->failure
                                                           : error);
}

static int order_by_size(const void *left, const void *right)
{
    return ORDER_OF(((const Fingerprint *)left)->size, ((const Fingerprint *)right)->size);
}

void fingerprints_resume(Fingerprints *fingerprints)
{
    if (fingerprints->job.active || fingerprints->waiting.count == 0)
        return;
    /* A huge file must not keep small ones waiting. */
    array_sort(&fingerprints->waiting, order_by_size);
    fingerprints->job = (Job){.run = hash_waiting, .done = hashed, .context = fingerprints};
    jobs_start(fingerprints->jobs, &fingerprints->job);
}

void fingerprints_add_new_rules(Fingerprints *fingerprints, size_t made_before)
{
    const Plan *plan = fingerprints->session->plan;
    const RuleList *made = &fingerprints->session->rules.made;
    fingerprints_stop(fingerprints);
    for (size_t i = made_before; i < made->count; i++) {
        Rule *rule = made->items[i];
        const EntryId entry = plan_find_named(plan, &rule->pattern);
        /* One with a fingerprint is an older rule's copy: its decision was made on older content.
         */
        if (rule->content.kind != DIGEST_NONE || rule->is_as_read ||
            rule->sides != SIDES_UNSTATED || (rule_is_mark(rule) && !rule->at) ||
            entry == NO_ENTRY || plan_entry(plan, entry)->kind == NODE_FOLDER)
            continue;
        const Node *node = plan_node(plan, entry, SIDE_NEW);
        node = node ? node : plan_node(plan, entry, SIDE_OLD);
        array_push(&fingerprints->waiting,
                   (Fingerprint){.rule = rule, .entry = entry, .size = node->size});
    }
    fingerprints_resume(fingerprints);
}

bool fingerprints_stop(Fingerprints *fingerprints)
{
    jobs_drop(fingerprints->jobs, &fingerprints->job);
    apply_done(fingerprints);
    return fingerprints->waiting.count > 0;
}

bool fingerprints_finish(void *context, Work *work, Error *error)
{
    Fingerprints *fingerprints = context;
    const bool ok = hash_waiting(fingerprints, work, error);
    apply_done(fingerprints);
    if (!ok || !atomic_exchange(&fingerprints->failed, false))
        return ok;
    *error = fingerprints->failure;
    return false;
}

void fingerprints_free(Fingerprints *fingerprints)
{
    jobs_drop(fingerprints->jobs, &fingerprints->job);
    array_free(&fingerprints->waiting);
}
