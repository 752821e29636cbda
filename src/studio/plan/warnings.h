/* What an operator would want to know before a plan ships. Every front end shows the same. */
#ifndef SHIPDIFF_STUDIO_PLAN_WARNINGS_H
#define SHIPDIFF_STUDIO_PLAN_WARNINGS_H

#include "studio/plan/plan.h"

typedef struct {
    EntryId entry; /* the one to look at, or NO_ENTRY if it concerns a rule or the whole tree */
    char *text;    /* one line that names its paths, as raw bytes */
} Warning;

/* Starts zeroed. It is an array of the warnings. */
typedef struct {
    Warning *items;
    size_t count, capacity;
    ARRAY(Warning) notes; /* worth knowing, but probably not wrong: they fail no --strict */
    EntryList lacking;    /* those that are warned of for a broken reference */
} Warnings;

/*
 * Finds them for the plan as it is decided, stale decisions included: first those without an
 * entry, then the others in path order. It may hash files, and only reads the plan. Front ends call
 * audit_plan, which finds more.
 */
MUST_CHECK bool warnings_find(const Plan *plan, Warnings *warnings, Work *work, Error *error);
void warnings_free(Warnings *warnings);

/* A package that ships, and in which the pattern could match but for not reaching; or NO_ENTRY. */
EntryId warnings_find_unreached(const Plan *plan, const Pattern *pattern);

#endif
