#include "ui/model/stamps.h"

static bool hash_current(void *context, Work *work, Error *error)
{
    Stamps *stamps = context;
    return plan_fingerprint(stamps->session->plan, stamps->current.entry, &stamps->current.digest,
                            work, error);
}

static void apply_current(Stamps *stamps)
{
    stamps->current.rule->content = stamps->current.digest;
    stamps->session->unsaved = true;
}

static void start_next(Stamps *stamps);

static void hashed(void *context, const Error *error)
{
    Stamps *stamps = context;
    if (!error)
        apply_current(stamps);
    if (error && error->kind == ERROR_CANCELLED) {
        /* To the back of the queue, so that a huge file does not keep small ones waiting. */
        array_push(&stamps->waiting, stamps->current);
        stamps->waiting.items[stamps->waiting.count - 1] = stamps->waiting.items[0];
        stamps->waiting.items[0] = stamps->current;
    } else if (error || stamps->waiting.count == 0) {
        stamps->stamped(stamps->context, error);
    }
    start_next(stamps);
}

static void start_next(Stamps *stamps)
{
    if (stamps->job.active || stamps->waiting.count == 0)
        return;
    stamps->current = stamps->waiting.items[--stamps->waiting.count];
    stamps->job = (Job){.run = hash_current, .done = hashed, .context = stamps};
    jobs_start(stamps->jobs, &stamps->job);
}

/* The file or link that an exact rule names, or NO_ENTRY. */
static EntryId file_of(const Plan *plan, const Rule *rule)
{
    EntryId entry = ROOT_ENTRY;
    const size_t count = rule->pattern.segments.count;
    for (size_t i = 0; i < count && entry != NO_ENTRY; i++) {
        const char *name = rule->pattern.segments.items[i].text;
        const EntryId folder = i + 1 < count ? plan_child(plan, entry, name, true) : NO_ENTRY;
        entry = folder != NO_ENTRY ? folder : plan_child(plan, entry, name, false);
    }
    return entry;
}

void stamps_add_new_rules(Stamps *stamps, size_t made_before)
{
    const RuleList *made = &stamps->session->rules.made;
    for (size_t i = made_before; i < made->count; i++) {
        Rule *rule = made->items[i];
        /* One with comments is an older rule's copy: its decision was made on older content. */
        if (!rule->pattern.exact || rule->preamble)
            continue;
        const EntryId entry = file_of(stamps->session->plan, rule);
        if (entry != NO_ENTRY)
            array_push(&stamps->waiting, (Stamp){.rule = rule, .entry = entry});
    }
    start_next(stamps);
}

bool stamps_stop(Stamps *stamps)
{
    if (stamps->job.active)
        array_push(&stamps->waiting, stamps->current);
    jobs_drop(stamps->jobs, &stamps->job);
    return stamps->waiting.count > 0;
}

bool stamps_finish(void *context, Work *work, Error *error)
{
    Stamps *stamps = context;
    while (stamps->waiting.count > 0) {
        stamps->current = stamps->waiting.items[--stamps->waiting.count];
        if (!hash_current(stamps, work, error))
            return false;
        apply_current(stamps);
    }
    return true;
}

void stamps_free(Stamps *stamps)
{
    jobs_drop(stamps->jobs, &stamps->job);
    array_free(&stamps->waiting);
}
