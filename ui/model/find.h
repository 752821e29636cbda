/* Finding entries by name, in any letter case. A query with a slash is matched against paths. */
#ifndef SHIPDIFF_UI_MODEL_FIND_H
#define SHIPDIFF_UI_MODEL_FIND_H

#include "studio/plan/plan.h"

/* A search goes twice round the plan, from its origin: among the changes, then among the rest. */
typedef enum {
    ROUND_NONE,
    ROUND_CHANGED,
    ROUND_UNCHANGED
} FindRound;

typedef struct {
    EntryId origin; /* it comes last in each round */
    EntryId entry;
    FindRound round;
} FindPlace;

typedef struct {
    FindPlace place; /* its entry is NO_ENTRY if nothing matches */
    bool wrapped;    /* the search went past its last match, or back past its first */
} Found;

static inline FindPlace find_start(EntryId origin)
{
    return (FindPlace){.origin = origin, .entry = origin};
}

/* The nearest match after or before `from`, which comes last itself. */
Found find_entry(const Plan *plan, const char *query, FindPlace from, bool forwards);

/* Opens every package that is still closed, so that its members can be found. */
MUST_CHECK bool find_open_packages(Plan *plan, Work *work, Error *error);

#endif
