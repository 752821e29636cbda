#include "ui/model/filter_cache.h"

#include "ui/model/joins.h"
#include "ui/model/walk.h"

enum {
    MARK_MATCHES = 1 << 0, /* the filter asks for it */
    MARK_PASSES = 1 << 1,  /* it matches, or something beneath it does */
    MARK_WARNED = 1 << 2,
    MARK_COSMETIC = 1 << 3,
};

static bool has_mark(const FilterCache *cache, EntryId entry, unsigned mark)
{
    return cache->marks.items[entry] & mark;
}

void filter_cache_follow_growth(FilterCache *cache)
{
    array_reserve(&cache->marks, cache->plan->entries.count - cache->marks.count);
    while (cache->marks.count < cache->plan->entries.count)
        cache->marks.items[cache->marks.count++] = 0;
}

void filter_cache_free(FilterCache *cache)
{
    filter_free(&cache->filter);
    array_free(&cache->marks);
    array_free(&cache->warned);
    buffer_free(&cache->path.text);
}

/* Marking an object reviewed marks its whole bundle, so a cosmetic one must not stand for that. */
static unsigned found_states(const FilterCache *cache, EntryId entry)
{
    if (!(cache->filter.states & (1U << STATE_WARNED | 1U << STATE_COSMETIC)))
        return 0;
    const bool is_cosmetic =
        filter_cache_is_cosmetic(cache, entry) && !plan_entry(cache->plan, entry)->compared.object;
    return (filter_cache_is_warned(cache, entry) ? 1U << STATE_WARNED : 0) |
           (is_cosmetic ? 1U << STATE_COSMETIC : 0);
}

bool filter_cache_is_undone(const FilterCache *cache, EntryId entry)
{
    return cache->since && since_is_undone(cache->since, cache->plan, entry);
}

bool filter_cache_adds_row(const FilterCache *cache, EntryId entry)
{
    if (!cache->since || !since_differs(cache->since, entry))
        return false;
    const Entry *found = plan_entry(cache->plan, entry);
    return !found->decided.listed && found->change != CHANGE_DELETE &&
           join_around(cache->plan, entry) == NO_ENTRY;
}

/* A move or a pair is one line, which differs if either end does. */
static bool differs_from_candidate(const FilterCache *cache, EntryId entry)
{
    const EntryId other = walk_other_end(cache->plan, entry);
    return !since_differs_beneath(cache->since, entry) &&
           (since_differs(cache->since, entry) ||
            (other != NO_ENTRY && since_differs(cache->since, other)));
}

/* A group shows for what is in it, unless it is itself what is stale or warned of. */
static bool matches(FilterCache *cache, EntryId entry)
{
    const Plan *plan = cache->plan;
    if (entry == ROOT_ENTRY)
        return false;
    if (cache->since)
        return differs_from_candidate(cache, entry) &&
               filter_matches(&cache->filter, plan, entry, found_states(cache, entry),
                              &cache->path);
    const bool groups = cache->filter.states & (1U << STATE_STALE | 1U << STATE_WARNED);
    const bool differs = join_around(plan, entry) != NO_ENTRY
                             ? walk_action(plan, entry) != CHANGE_NONE
                             : walk_is_decidable(plan, entry);
    return (cache->takes_unchanged || differs) && (groups || !walk_is_group(plan, entry)) &&
           filter_matches(&cache->filter, plan, entry, found_states(cache, entry), &cache->path);
}

/* Its children have their marks. True if it passes and did not, or the other way round. */
static bool run_at(FilterCache *cache, EntryId entry)
{
    const Entry *found = plan_entry(cache->plan, entry);
    const bool passed = has_mark(cache, entry, MARK_PASSES);
    uint8_t marks = matches(cache, entry) ? MARK_MATCHES | MARK_PASSES : 0;
    for (uint32_t i = 0; marks == 0 && i < found->child_count; i++)
        marks = cache->marks.items[found->first_child + i] & MARK_PASSES;
    cache->marks.items[entry] = marks | (cache->marks.items[entry] & (MARK_WARNED | MARK_COSMETIC));
    return passed != has_mark(cache, entry, MARK_PASSES);
}

static void run_beneath(FilterCache *cache, EntryId top)
{
    const Entry *found = plan_entry(cache->plan, top);
    for (uint32_t i = 0; i < found->child_count; i++)
        run_beneath(cache, found->first_child + i);
    run_at(cache, top);
}

void filter_cache_run(FilterCache *cache)
{
    if (filter_cache_is_on(cache))
        run_beneath(cache, ROOT_ENTRY);
}

EntryId filter_cache_run_around(FilterCache *cache, EntryId top)
{
    run_beneath(cache, top);
    EntryId steady = walk_parent(cache->plan, top);
    for (EntryId at = steady; at != ROOT_ENTRY; at = walk_parent(cache->plan, at))
        if (run_at(cache, at))
            steady = walk_parent(cache->plan, at);
    return steady;
}

void filter_cache_admit(FilterCache *cache, EntryId entry)
{
    for (; entry != NO_ENTRY && !has_mark(cache, entry, MARK_PASSES);
         entry = walk_parent(cache->plan, entry))
        cache->marks.items[entry] |= MARK_PASSES;
}

bool filter_cache_passes(const FilterCache *cache, EntryId entry)
{
    return !filter_cache_is_on(cache) || has_mark(cache, entry, MARK_PASSES);
}

void filter_cache_add_targets(const FilterCache *cache, EntryId top, EntryList *targets)
{
    const Entry *found = plan_entry(cache->plan, top);
    const size_t before = targets->count;
    const bool is_one_line = cache->since && found->decided.listed && !cache->filter.typed;
    const bool whole =
        !filter_cache_is_on(cache) ||
        ((is_one_line || has_mark(cache, top, MARK_MATCHES)) && !walk_is_group(cache->plan, top));
    for (uint32_t i = 0; !whole && i < found->child_count; i++)
        if (filter_cache_passes(cache, found->first_child + i))
            filter_cache_add_targets(cache, found->first_child + i, targets);
    if (targets->count == before)
        array_push(targets, top);
}

bool filter_cache_take_warnings(FilterCache *cache, const Warnings *warnings)
{
    while (cache->warned.count > 0)
        cache->marks.items[cache->warned.items[--cache->warned.count]] &= (uint8_t)~MARK_WARNED;
    for (size_t i = 0; i < warnings->count; i++) {
        const EntryId entry = warnings->items[i].entry;
        if (entry == NO_ENTRY)
            continue;
        array_push(&cache->warned, entry);
        array_push(&cache->warned, walk_line_of(cache->plan, entry));
    }
    for (size_t i = 0; i < cache->warned.count; i++)
        cache->marks.items[cache->warned.items[i]] |= MARK_WARNED;
    return cache->filter.states & 1U << STATE_WARNED;
}

void filter_cache_mark_cosmetic(FilterCache *cache, EntryId entry)
{
    cache->marks.items[entry] |= MARK_COSMETIC;
}

bool filter_cache_is_cosmetic(const FilterCache *cache, EntryId entry)
{
    return has_mark(cache, entry, MARK_COSMETIC);
}

bool filter_cache_is_warned(const FilterCache *cache, EntryId entry)
{
    do {
        if (has_mark(cache, entry, MARK_WARNED))
            return true;
        entry = walk_parent(cache->plan, entry);
    } while (entry != NO_ENTRY && plan_entry(cache->plan, entry)->kind == NODE_FOLDER);
    return false;
}
