/* Finding entries by name, in any letter case. A query with a slash is matched against paths. */
#ifndef SHIPDIFF_UI_MODEL_FIND_H
#define SHIPDIFF_UI_MODEL_FIND_H

#include "studio/plan/plan.h"

typedef struct {
    EntryId entry; /* NO_ENTRY if nothing matches */
    bool wrapped;  /* the search went past an end */
} Found;

/* The nearest match after or before `from`, which comes last itself. */
Found find_entry(const Plan *plan, const char *query, EntryId from, bool forwards);

/* Opens every package that is still closed, so that its members can be found. */
MUST_CHECK bool find_open_packages(Plan *plan, Work *work, Error *error);

#endif
