#include "ui/model/sieve.h"

#include "ui/model/walk.h"

enum {
    MARK_MATCHES = 1 << 0, /* the filter asks for it */
    MARK_PASSES = 1 << 1,  /* it matches, or something beneath it does */
    MARK_WARNED = 1 << 2,
};

static bool has_mark(const Sieve *sieve, EntryId entry, unsigned mark)
{
    return sieve->marks.items[entry] & mark;
}

void sieve_follow_growth(Sieve *sieve)
{
    array_reserve(&sieve->marks, sieve->plan->entries.count - sieve->marks.count);
    while (sieve->marks.count < sieve->plan->entries.count)
        sieve->marks.items[sieve->marks.count++] = 0;
}

void sieve_free(Sieve *sieve)
{
    filter_free(&sieve->filter);
    array_free(&sieve->marks);
}

/* A group shows for what is in it, unless it is itself what is stale or warned of. */
static bool matches(const Sieve *sieve, EntryId entry)
{
    const Plan *plan = sieve->plan;
    const bool groups = sieve->filter.states & (1U << STATE_STALE | 1U << STATE_WARNED);
    return entry != ROOT_ENTRY && (sieve->takes_unchanged || walk_is_decidable(plan, entry)) &&
           (groups || !walk_is_group(plan, entry)) &&
           filter_matches(&sieve->filter, plan, entry, sieve_is_warned(sieve, entry));
}

/* Its children have their marks. True if it passes and did not, or the other way round. */
static bool run_at(Sieve *sieve, EntryId entry)
{
    const Entry *found = plan_entry(sieve->plan, entry);
    const bool passed = has_mark(sieve, entry, MARK_PASSES);
    uint8_t marks = matches(sieve, entry) ? MARK_MATCHES | MARK_PASSES : 0;
    for (uint32_t i = 0; marks == 0 && i < found->child_count; i++)
        marks = sieve->marks.items[found->first_child + i] & MARK_PASSES;
    sieve->marks.items[entry] = marks | (sieve->marks.items[entry] & MARK_WARNED);
    return passed != has_mark(sieve, entry, MARK_PASSES);
}

static void run_beneath(Sieve *sieve, EntryId top)
{
    const Entry *found = plan_entry(sieve->plan, top);
    for (uint32_t i = 0; i < found->child_count; i++)
        run_beneath(sieve, found->first_child + i);
    run_at(sieve, top);
}

void sieve_run(Sieve *sieve)
{
    if (sieve->filter.typed)
        run_beneath(sieve, ROOT_ENTRY);
}

EntryId sieve_run_around(Sieve *sieve, EntryId top)
{
    run_beneath(sieve, top);
    EntryId steady = walk_parent(sieve->plan, top);
    for (EntryId at = steady; at != ROOT_ENTRY; at = walk_parent(sieve->plan, at))
        if (run_at(sieve, at))
            steady = walk_parent(sieve->plan, at);
    return steady;
}

void sieve_admit(Sieve *sieve, EntryId entry)
{
    for (; entry != NO_ENTRY && !has_mark(sieve, entry, MARK_PASSES);
         entry = walk_parent(sieve->plan, entry))
        sieve->marks.items[entry] |= MARK_PASSES;
}

bool sieve_passes(const Sieve *sieve, EntryId entry)
{
    return !sieve->filter.typed || has_mark(sieve, entry, MARK_PASSES);
}

void sieve_add_targets(const Sieve *sieve, EntryId top, EntryList *targets)
{
    const Entry *found = plan_entry(sieve->plan, top);
    const size_t before = targets->count;
    const bool whole = !sieve->filter.typed ||
                       (has_mark(sieve, top, MARK_MATCHES) && !walk_is_group(sieve->plan, top));
    for (uint32_t i = 0; !whole && i < found->child_count; i++)
        if (sieve_passes(sieve, found->first_child + i))
            sieve_add_targets(sieve, found->first_child + i, targets);
    if (targets->count == before)
        array_push(targets, top);
}

bool sieve_take_warnings(Sieve *sieve, const Warnings *warnings)
{
    for (size_t i = 0; i < sieve->marks.count; i++)
        sieve->marks.items[i] &= (uint8_t)~MARK_WARNED;
    for (size_t i = 0; i < warnings->count; i++) {
        const EntryId entry = warnings->items[i].entry;
        if (entry == NO_ENTRY)
            continue;
        sieve->marks.items[entry] |= MARK_WARNED;
        sieve->marks.items[walk_line_of(sieve->plan, entry)] |= MARK_WARNED;
    }
    return sieve->filter.states & 1U << STATE_WARNED;
}

bool sieve_is_warned(const Sieve *sieve, EntryId entry)
{
    do {
        if (has_mark(sieve, entry, MARK_WARNED))
            return true;
        entry = walk_parent(sieve->plan, entry);
    } while (entry != NO_ENTRY && plan_entry(sieve->plan, entry)->kind == NODE_FOLDER);
    return false;
}
