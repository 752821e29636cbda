/* How two programs differ. */
#ifndef SHIPDIFF_STUDIO_VIEW_CODE_CHANGES_H
#define SHIPDIFF_STUDIO_VIEW_CODE_CHANGES_H

#include "studio/view/code/numbers.h"

typedef struct {
    Item *sides[SIDE_COUNT]; /* NULL on a side that lacks it */
} ItemChange;

/* Starts zeroed. */
typedef struct {
    Program *programs[SIDE_COUNT]; /* borrowed */
    ARRAY(ItemChange) items;       /* in the order of the listing */
    ARRAY(const Item *) tables;    /* the new side's, of those that differ */
    Renumberings renumberings;
    size_t unlisted_functions; /* edited, but too many to name */
    bool other_bytes;          /* nothing else explains why the two differ */
} ProgramChanges;

/* Sets the state of each item that is to be shown as changed. */
void program_changes_find(ProgramChanges *changes, Program *old, Program *new);
void program_changes_free(ProgramChanges *changes);

static inline const Item *item_change_item(const ItemChange *change)
{
    return change->sides[change->sides[SIDE_NEW] ? SIDE_NEW : SIDE_OLD];
}

#endif
