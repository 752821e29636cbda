/*
 * The rows of the panes: entries in path order, so that finding one is a binary search. The old
 * and new panes share one list. Folding only splices it.
 */
#ifndef SHIPDIFF_UI_MODEL_ROWS_H
#define SHIPDIFF_UI_MODEL_ROWS_H

#include "plan/plan.h"

typedef ARRAY(EntryId) RowList;

/* Starts zeroed. */
typedef struct {
    const Plan *plan;
    RowList tree;
    RowList lines;        /* the plan pane; a row stands for all beneath it up to the next row */
    ARRAY(uint8_t) marks; /* for each entry: whether it shows, and whether it is unfolded */
    bool show_unchanged;
} Rows;

void rows_build(Rows *rows, const Plan *plan);
void rows_free(Rows *rows);

/* Call these after the plan was decided, and after packages were opened. */
void rows_follow_decision(Rows *rows);
void rows_follow_growth(Rows *rows);

void rows_show_unchanged(Rows *rows, bool show);
bool rows_is_unfolded(const Rows *rows, EntryId entry);
/* Unfolding what has nothing changed in it shows what is unchanged. */
void rows_set_unfolded(Rows *rows, EntryId entry, bool unfolded);
/* Gives the entry a row in the tree, though it be unchanged or folded away. */
void rows_reveal(Rows *rows, EntryId entry);

/* The first row that is not before `entry`, which may be the count. */
size_t rows_seek(const Rows *rows, const RowList *list, EntryId entry);
bool rows_contain(const Rows *rows, const RowList *list, EntryId entry);

#endif
