/* A file of which only some hunks ship. It is included, and `composed`. */
#ifndef SHIPDIFF_STUDIO_PLAN_HUNKS_H
#define SHIPDIFF_STUDIO_PLAN_HUNKS_H

#include "studio/plan/plan.h"

/* Whether it is of the sort that a `hunks` rule can compose: a plain file that is replaced. */
bool plan_can_take_hunks(const Plan *plan, EntryId entry);
/* The hunks that the entry is composed of; NULL if it is not, or is a package. */
const HunkChoice *plan_hunks(const Plan *plan, EntryId entry);
/* "1 of 3 hunks". The caller frees it. */
NEVER_NULL char *hunks_describe(const HunkChoice *choice);

/* Appends all of one side, which is within SPLICES_LIMIT_MIB. */
MUST_CHECK bool hunks_read_side(Source *content, Buffer *bytes, Error *error);
/* Composes an entry that has plan_hunks from its two contents, and checks the rule's hashes. */
MUST_CHECK bool hunks_compose(const Plan *plan, EntryId entry, Source *const contents[SIDE_COUNT],
                              Source **composed, Error *error);

#endif
