/* One hash for a whole tree, as DIGESTS in shipdiff(1) defines it. */
#ifndef SHIPDIFF_STUDIO_BUILD_TREE_DIGEST_H
#define SHIPDIFF_STUDIO_BUILD_TREE_DIGEST_H

#include "core/patch/script.h"
#include "studio/plan/plan.h"

/*
 * The three digests for the plan whose actions `script` lists, with all their hashes. It reads
 * both trees, and finds the script's moves. What rests on an MD5 list is left as none.
 */
MUST_CHECK bool tree_digests_of_plan(const Plan *plan, Script *script, TreeDigests *digests,
                                     Work *work, Error *error);

/*
 * The digests of a measured tree, and of what `actions` make of it. The target is none if they do
 * not apply to it, or lack a full hash.
 */
MUST_CHECK bool tree_digests_of_base(const Tree *base, const Actions *actions, TreeDigests *digests,
                                     Work *work, Error *error);

#endif
