/* Finding one's way among a plan's entries. */
#ifndef SHIPDIFF_UI_MODEL_WALK_H
#define SHIPDIFF_UI_MODEL_WALK_H

#include "studio/plan/plan.h"

/* NO_ENTRY for the root. */
static inline EntryId walk_parent(const Plan *plan, EntryId entry)
{
    return plan_entry(plan, entry)->parent;
}

/* 0 for the root. */
int walk_depth(const Plan *plan, EntryId entry);
/* Whether `entry` is `top` or lies beneath it. */
bool walk_is_within(const Plan *plan, EntryId entry, EntryId top);
/* The same for rows of the plan pane, where a pair's deleted members lie beneath its add. */
bool walk_line_is_within(const Plan *plan, EntryId entry, EntryId top);
/* The entry before this one in path order; before the root comes the last of all. */
EntryId walk_previous(const Plan *plan, EntryId entry);
/* As plan_next, but NO_ENTRY once the walk leaves `top`. */
EntryId walk_next_within(const Plan *plan, EntryId entry, EntryId top, bool descend);

/* The line that speaks for an entry: itself, but for the old end of a move or a joined pair. */
EntryId walk_line_of(const Plan *plan, EntryId entry);
/* The other end of a move or a joined pair, or NO_ENTRY. */
EntryId walk_other_end(const Plan *plan, EntryId entry);
/* As plan_action, but a held move is a move too, and a joined pair is what its ends differ by. */
Change walk_action(const Plan *plan, EntryId entry);
/* Whether it stands for lines beneath it: a folder with entries, or a package with listed ones. */
bool walk_is_group(const Plan *plan, EntryId entry);
/* Where a new folder came from, if it holds only files that moved from there; else NO_ENTRY. */
EntryId walk_moved_from(const Plan *plan, EntryId folder);
/* For each entry of `before`, the one at its path in `after`, or NO_ENTRY. The caller frees it. */
NEVER_NULL EntryId *walk_map(const Plan *before, const Plan *after);
/* Whether there is anything to decide on the entry itself. */
bool walk_is_decidable(const Plan *plan, EntryId entry);
/* Whether it is a file that may be a package, and has not been looked into. */
bool walk_is_unopened(const Plan *plan, EntryId entry);

#endif
