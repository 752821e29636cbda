/* The plan of a finished patch: its changes and decisions are given, and no rule alters them. */
#ifndef SHIPDIFF_STUDIO_PLAN_FINISHED_H
#define SHIPDIFF_STUDIO_PLAN_FINISHED_H

#include "studio/plan/plan.h"

/* What the patch does to one entry. */
typedef struct {
    const char *path; /* in full, through its package */
    NodeKind kind;
    Change change;
    Decision decision;
    bool by_members;   /* a package, whose listed children are all that changes in it */
    const char *note;  /* for plan_note, or NULL */
    MeasuredCost cost; /* zero, but in a compact patch; its entry is not set */
} GivenChange;

typedef ARRAY(GivenChange) GivenChanges;

/*
 * Completes a plan that has only its two listed trees, which hold every path of `changes`. It
 * finds the moves, and compares the packages that ship whole wherever it has their bytes.
 */
MUST_CHECK bool plan_take_changes(Plan *plan, const GivenChanges *changes, Work *work,
                                  Error *error);

#endif
