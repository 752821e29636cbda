#include "ui/model/stamps.h"

typedef struct {
    Stamps *stamps;
    Work *work;
} Hashing;

/* A file that cannot be read leaves its rule without a stamp, and does not hold up the others. */
static bool hash_one(void *context, size_t index, unsigned thread, Error *error)
{
    (void)thread;
    const Hashing *hashing = context;
    Stamps *stamps = hashing->stamps;
    Stamp *stamp = &stamps->waiting.items[index];
    if (stamp->done)
        return true;
    if (!plan_fingerprint(stamps->session->plan, stamp->entry, &stamp->digest, hashing->work,
                          error)) {
        stamp->digest = (Digest){0};
        if (error->kind == ERROR_CANCELLED)
            return false;
        if (!atomic_exchange(&stamps->failed, true))
            stamps->failure = *error;
    }
    stamp->done = true;
    return work_advance(hashing->work, 1, 0, error);
}

static bool hash_waiting(void *context, Work *work, Error *error)
{
    Stamps *stamps = context;
    return work_each(work, stamps->waiting.count, hash_one, &(Hashing){stamps, work}, error);
}

static void apply_done(Stamps *stamps)
{
    size_t kept = 0;
    for (size_t i = 0; i < stamps->waiting.count; i++) {
        const Stamp stamp = stamps->waiting.items[i];
        if (stamp.done)
            stamp.rule->content = stamp.digest;
        else
            stamps->waiting.items[kept++] = stamp;
    }
    stamps->session->unsaved |= kept < stamps->waiting.count;
    stamps->waiting.count = kept;
}

static void hashed(void *context, const Error *error)
{
    Stamps *stamps = context;
    if (error && error->kind == ERROR_CANCELLED) {
        stamps_resume(stamps);
        return;
    }
    jobs_interrupt(stamps->jobs);
    apply_done(stamps);
    stamps->stamped(stamps->context,
                    atomic_exchange(&stamps->failed, false) ? &stamps->failure : error);
}

static int order_by_size(const void *left, const void *right)
{
    return ORDER_OF(((const Stamp *)left)->size, ((const Stamp *)right)->size);
}

void stamps_resume(Stamps *stamps)
{
    if (stamps->job.active || stamps->waiting.count == 0)
        return;
    /* A huge file must not keep small ones waiting. */
    array_sort(&stamps->waiting, order_by_size);
    stamps->job = (Job){.run = hash_waiting, .done = hashed, .context = stamps};
    jobs_start(stamps->jobs, &stamps->job);
}

void stamps_add_new_rules(Stamps *stamps, size_t made_before)
{
    const Plan *plan = stamps->session->plan;
    const RuleList *made = &stamps->session->rules.made;
    stamps_stop(stamps);
    for (size_t i = made_before; i < made->count; i++) {
        Rule *rule = made->items[i];
        const EntryId entry = plan_find_named(plan, &rule->pattern);
        /* One with a stamp is an older rule's copy: its decision was made on older content. */
        if (rule->content.kind != DIGEST_NONE || entry == NO_ENTRY ||
            plan_entry(plan, entry)->kind == NODE_FOLDER)
            continue;
        const Node *node = plan_node(plan, entry, SIDE_NEW);
        node = node ? node : plan_node(plan, entry, SIDE_OLD);
        array_push(&stamps->waiting, (Stamp){.rule = rule, .entry = entry, .size = node->size});
    }
    stamps_resume(stamps);
}

bool stamps_stop(Stamps *stamps)
{
    jobs_drop(stamps->jobs, &stamps->job);
    apply_done(stamps);
    return stamps->waiting.count > 0;
}

bool stamps_finish(void *context, Work *work, Error *error)
{
    Stamps *stamps = context;
    const bool ok = hash_waiting(stamps, work, error);
    apply_done(stamps);
    if (!ok || !atomic_exchange(&stamps->failed, false))
        return ok;
    *error = stamps->failure;
    return false;
}

void stamps_free(Stamps *stamps)
{
    jobs_drop(stamps->jobs, &stamps->job);
    array_free(&stamps->waiting);
}
