/*
 * Pairs: a delete and an add that are one file, renamed and edited. They go into the plan's
 * `counterparts`, which only views read. A compact build uses them as hints.
 */
#ifndef SHIPDIFF_STUDIO_PAIR_PAIRS_H
#define SHIPDIFF_STUDIO_PAIR_PAIRS_H

#include "studio/plan/plan.h"

/* Finds the pairs, for plan_counterpart to tell. It fails only if it is cancelled. */
MUST_CHECK bool pairs_find(Plan *plan, Work *work, Error *error);

/*
 * The same for files outside packages, and without changing the plan. `deleted` has a place for
 * each entry, and gets the other end of each add that has one, or else NO_ENTRY.
 */
MUST_CHECK bool pairs_find_for_files(const Plan *plan, EntryId *deleted, Work *work, Error *error);

/* The same in steps, so that the search can run on a thread that only reads the plan. */
typedef struct PairSearch PairSearch;

NEVER_NULL PairSearch *pair_search_new(const Plan *plan);
/* Whether running it takes no time that anyone would notice. */
bool pair_search_is_quick(PairSearch *search);
/* It fails only if it is cancelled. The next call then goes on from where it was. */
MUST_CHECK bool pair_search_run(PairSearch *search, Work *work, Error *error);
/* These are for a finished search. The second gives its pairs to the plan that was searched. */
bool pair_search_has_pairs(const PairSearch *search);
void pair_search_apply(const PairSearch *search, Plan *plan);
void pair_search_free(PairSearch *search);

/* Whether the entry is an end of a pair that may be of packages, and has not been looked into. */
bool pair_is_unopened(const Plan *plan, EntryId entry);
/*
 * Opens both ends of the pairs that have these adds. If both are packages, their members get
 * counterparts, by their paths or else as pairs, and so on inside those.
 */
MUST_CHECK bool pairs_open(Plan *plan, const EntryList *adds, Work *work, Error *error);

/*
 * Appends the members in which an open pair differs: those of the add, then the deleted ones. With
 * `nested`, those of a pair of packages among them follow that.
 */
void pair_list_members(const Plan *plan, EntryId added, bool nested, EntryList *members);

#endif
