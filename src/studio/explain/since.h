/* How NEW differs from an earlier candidate. It is only a view: nothing is decided on it. */
#ifndef SHIPDIFF_STUDIO_EXPLAIN_SINCE_H
#define SHIPDIFF_STUDIO_EXPLAIN_SINCE_H

#include "studio/explain/change.h"

/* "The whole" is the plan from OLD to NEW. */
typedef struct {
    Plan *plan; /* from the candidate to NEW, with no rules */
    Explainer explainer;
    /* These two are set by since_mark. */
    ARRAY(uint8_t) marks; /* by entry of the whole */
    EntryList gone;       /* entries of `plan` that neither OLD nor NEW has */
} Since;

MUST_CHECK bool since_compare(const char *candidate, const Plan *whole, Since **since, Work *work,
                              Error *error);
/* Finds the entries of the whole that differ, opening the unchanged packages that hold any. */
MUST_CHECK bool since_mark(Since *since, Plan *whole, Work *work, Error *error);
void since_free(Since *since);

const char *since_label(const Since *since);
/* Of an entry of the whole: whether it differs from the candidate; whether one beneath it does. */
bool since_differs(const Since *since, EntryId entry);
bool since_differs_beneath(const Since *since, EntryId entry);
/* Whether NEW has it as OLD has, and the candidate had it otherwise. */
bool since_is_undone(const Since *since, const Plan *whole, EntryId entry);
/* The entry of `since->plan` that shows how it differs, or NO_ENTRY. */
EntryId since_entry(const Since *since, const Plan *whole, EntryId entry);
/* The other way: the entry of the whole whose decision holds for it, or NO_ENTRY. */
EntryId since_decided_entry(const Since *since, const Plan *whole, EntryId entry);

#endif
