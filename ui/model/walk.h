/* Finding one's way among a plan's entries. */
#ifndef SHIPDIFF_UI_MODEL_WALK_H
#define SHIPDIFF_UI_MODEL_WALK_H

#include "plan/plan.h"

/* 0 for the root. */
int walk_depth(const Plan *plan, EntryId entry);
/* Whether `entry` is `top` or lies beneath it. */
bool walk_is_within(const Plan *plan, EntryId entry, EntryId top);
/* Compares in path order. */
int walk_order(const Plan *plan, EntryId left, EntryId right);
/* The entry before this one in path order; before the root comes the last of all. */
EntryId walk_previous(const Plan *plan, EntryId entry);
/* As plan_next, but NO_ENTRY once the walk leaves `top`. */
EntryId walk_next_within(const Plan *plan, EntryId entry, EntryId top, bool descend);

/* The line that speaks for an entry: itself, but for the old end of a move. */
EntryId walk_line_of(const Plan *plan, EntryId entry);
/* Whether there is anything to decide on the entry itself. */
bool walk_is_decidable(const Plan *plan, EntryId entry);
/* Whether it is a file that may be a package, and has not been looked into. */
bool walk_is_unopened(const Plan *plan, EntryId entry);

#endif
