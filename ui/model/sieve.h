/* Which entries of a plan the filter lets through, kept so that a decision redoes only its part. */
#ifndef SHIPDIFF_UI_MODEL_SIEVE_H
#define SHIPDIFF_UI_MODEL_SIEVE_H

#include "studio/plan/warnings.h"
#include "ui/model/filter.h"

/* Starts zeroed but for `plan`. After a change to `filter` or `takes_unchanged`, run it. */
typedef struct {
    const Plan *plan;
    Filter filter;
    bool takes_unchanged; /* else only what can be decided on can match */
    ARRAY(uint8_t) marks; /* by entry */
} Sieve;

/* Call it first, and after packages were opened. New entries do not pass until they are run. */
void sieve_follow_growth(Sieve *sieve);
void sieve_free(Sieve *sieve);

void sieve_run(Sieve *sieve);
/*
 * Runs it at, beneath and above `top`, which is not the root. Gives an entry above `top`, beneath
 * which lies all that has started or ceased to pass.
 */
EntryId sieve_run_around(Sieve *sieve, EntryId top);
/* Lets the entry pass until it is next run. */
void sieve_admit(Sieve *sieve, EntryId entry);

/* Whether the entry or something beneath it matches. With no filter, all do. */
bool sieve_passes(const Sieve *sieve, EntryId entry);
/* Adds `top` or, with a filter on, what the filter lets through at and beneath it. */
void sieve_add_targets(const Sieve *sieve, EntryId top, EntryList *targets);

/* True if the filter asks for warnings, so that it must be run again. */
bool sieve_take_warnings(Sieve *sieve, const Warnings *warnings);
/* Whether a warning is about the entry, or about a folder that it is in. */
bool sieve_is_warned(const Sieve *sieve, EntryId entry);

#endif
