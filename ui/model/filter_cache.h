/* Which entries of a plan the filter lets through, kept so that a decision redoes only its part. */
#ifndef SHIPDIFF_UI_MODEL_FILTER_CACHE_H
#define SHIPDIFF_UI_MODEL_FILTER_CACHE_H

#include "studio/explain/since.h"
#include "studio/plan/warnings.h"
#include "ui/model/filter.h"

/* Starts zeroed but for `plan`. After a change to `filter` or `takes_unchanged`, run it. */
typedef struct {
    const Plan *plan;
    Filter filter;
    const Since *since;   /* if set, only what differs from the candidate can match */
    bool takes_unchanged; /* else only what can be decided on can match */
    ARRAY(uint8_t) marks; /* by entry */
    EntryList warned;     /* those with that mark */
    FoldedPath path;
} FilterCache;

static inline bool filter_cache_is_on(const FilterCache *cache)
{
    return cache->filter.typed || cache->since;
}

/* Whether the entry shows only because NEW took back what the candidate had. */
bool filter_cache_is_undone(const FilterCache *cache, EntryId entry);

/* Whether it gets a row though it is no line: it is undone, or differs inside a new package. */
bool filter_cache_adds_row(const FilterCache *cache, EntryId entry);

/* Call it first, and after packages were opened. New entries do not pass until they are run. */
void filter_cache_follow_growth(FilterCache *cache);
void filter_cache_free(FilterCache *cache);

void filter_cache_run(FilterCache *cache);
/*
 * Runs it at, beneath and above `top`, which is not the root. Gives an entry above `top`, beneath
 * which lies all that has started or ceased to pass.
 */
EntryId filter_cache_run_around(FilterCache *cache, EntryId top);
/* Lets the entry pass until it is next run. */
void filter_cache_admit(FilterCache *cache, EntryId entry);

/* Whether the entry or something beneath it matches. With no filter, all do. */
bool filter_cache_passes(const FilterCache *cache, EntryId entry);
/* Adds `top` or, with a filter on, what the filter lets through at and beneath it. */
void filter_cache_add_targets(const FilterCache *cache, EntryId top, EntryList *targets);

void filter_cache_mark_cosmetic(FilterCache *cache, EntryId entry);
bool filter_cache_is_cosmetic(const FilterCache *cache, EntryId entry);

/* True if the filter asks for warnings, so that it must be run again. */
bool filter_cache_take_warnings(FilterCache *cache, const Warnings *warnings);
/* Whether a warning is about the entry, or about a folder that it is in. */
bool filter_cache_is_warned(const FilterCache *cache, EntryId entry);

#endif
