/* What an operator would want to know before a plan ships. Every front end shows the same. */
#ifndef SHIPDIFF_PLAN_WARNINGS_H
#define SHIPDIFF_PLAN_WARNINGS_H

#include "plan/plan.h"

typedef struct {
    EntryId entry; /* the one to look at, or NO_ENTRY if it concerns a rule or the whole tree */
    char *text;    /* one line that names its paths, as raw bytes */
} Warning;

/* Starts zeroed. */
typedef ARRAY(Warning) Warnings;

/*
 * Finds them for the plan as it is decided, stale decisions included: first those without an
 * entry, then the others in path order. It may hash files, and only reads the plan.
 */
MUST_CHECK bool warnings_find(const Plan *plan, Warnings *warnings, Work *work, Error *error);
void warnings_free(Warnings *warnings);

#endif
