/* What ties a sign-off to a patch: the same hashes, from a plan and from the patch built of it. */
#ifndef SHIPDIFF_STUDIO_BUILD_DIGESTS_H
#define SHIPDIFF_STUDIO_BUILD_DIGESTS_H

#include "core/patch/script.h"
#include "studio/plan/plan.h"

/* Starts zeroed. What cannot be known stays none. */
typedef struct {
    Digest changes;
    TreeDigests found;  /* from the trees at hand */
    TreeDigests stated; /* by a finished patch, which nothing has checked */
} PlanDigests;

/* It reads the trees whole. A plan that cannot be built has neither changes nor target. */
MUST_CHECK bool plan_digests(const Plan *plan, PlanDigests *digests, Work *work, Error *error);

#endif
