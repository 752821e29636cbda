/*
 * How pairs show. A pair whose ends are decided alike is joined: one line, at its add. Beneath a
 * pair of packages stand the members of the add that differ, and after those the deleted ones.
 */
#ifndef SHIPDIFF_UI_MODEL_JOINS_H
#define SHIPDIFF_UI_MODEL_JOINS_H

#include "studio/pair/pairs.h"

/* The entry's counterpart if they are joined, else NO_ENTRY. Members go as their packages do. */
EntryId join_other_end(const Plan *plan, EntryId entry);
/* Whether it is a joined delete in the folder of its add, whose row in the trees can name both. */
bool join_lends_name(const Plan *plan, EntryId entry);
/* The add of the outermost joined pair of packages that holds a member, else NO_ENTRY. */
EntryId join_around(const Plan *plan, EntryId entry);
/* For a member of the deleted end of an open pair, that pair's add; else the entry itself. */
EntryId join_anchor(const Plan *plan, EntryId entry);
/* Compares in the order of the plan pane. No decision changes it. */
int join_order_lines(const Plan *plan, EntryId left, EntryId right);
/* A line's tally, with the marks on the delete that is joined to it. */
Tally join_tally(const Plan *plan, EntryId line);

#endif
