/* References from file to file that each build keeps whole, and the target breaks. */
#ifndef SHIPDIFF_STUDIO_AUDIT_REFERENCES_H
#define SHIPDIFF_STUDIO_AUDIT_REFERENCES_H

#include "studio/plan/plan.h"

typedef struct {
    EntryId user;   /* the file that needs something */
    EntryId needed; /* the file that is or has it, in a version that the target lacks */
} BrokenReference;

typedef ARRAY(BrokenReference) BrokenReferences;

/* Gives each pair of files once, sorted. With nothing held back, it reads nothing. */
MUST_CHECK bool references_find_broken(const Plan *plan, BrokenReferences *broken, Work *work,
                                       Error *error);
bool references_contain(const BrokenReferences *broken, const BrokenReference *reference);

/* The end that is held back. Shipping it mends the reference, but may break others. */
EntryId reference_held_end(const Plan *plan, const BrokenReference *reference);
/* Words that follow the user's path. The caller frees them. */
NEVER_NULL char *reference_describe(const Plan *plan, const BrokenReference *reference);

#endif
