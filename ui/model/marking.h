/* Marks as the operator makes them: by whom, where in the review file, and what is left. */
#ifndef SHIPDIFF_UI_MODEL_MARKING_H
#define SHIPDIFF_UI_MODEL_MARKING_H

#include "ui/model/filter_cache.h"
#include "ui/model/session.h"

/*
 * Gives the rules from `first` on, which are new marks, the operator's name and the time, and moves
 * them to the operator's own place in the list.
 */
void marking_sign(Session *session, size_t first);
/* Moves new decisions likewise, if the file has a section for the operator. */
void marking_place_decisions(Session *session, size_t first);

/* Whether the entry is a line that takes a mark of its own, and not through its members. */
bool marking_is_line(const Plan *plan, EntryId entry);
/* Whether marks are required, or the review has one. */
bool marking_is_under_way(const Session *session);
/* The lines that would ship, and have been neither reviewed nor rejected. */
uint32_t marking_left(Tally tally);
/* The next such line after `entry` that the filter lets through, going round; or NO_ENTRY. */
EntryId marking_next(const FilterCache *filter, EntryId entry);

#endif
