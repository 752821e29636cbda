/*
 * The rows of the panes: entries in path order, so that finding one is a binary search. The old
 * and new panes share one list. Folding only splices it.
 */
#ifndef SHIPDIFF_UI_MODEL_ROWS_H
#define SHIPDIFF_UI_MODEL_ROWS_H

#include "studio/explain/findings.h"
#include "ui/model/filter_cache.h"
#include "ui/model/ranking.h"

/* Starts zeroed. */
typedef struct {
    const Plan *plan;
    EntryList tree;
    EntryList lines;      /* the plan pane; a row stands for all beneath it up to the next row */
    ARRAY(uint8_t) marks; /* for each entry: whether it shows, and whether it is unfolded */
    bool by_cost;         /* the plan pane shows `lines` in the order of `ranking` */
    Ranking ranking;
    FilterCache filter_cache; /* change it only through the functions below */
    ARRAY(Finding) labelled;  /* by entry; their labels are borrowed */
} Rows;

void rows_build(Rows *rows, const Plan *plan);
/* Moves to a new plan of the same trees, keeping the view. `map` is walk_map's. */
void rows_carry_over(Rows *rows, const Plan *plan, const EntryId *map);
void rows_free(Rows *rows);

/* Call these after plan_revise, with its tops, and after packages were opened. */
void rows_follow_decision(Rows *rows, const EntryList *tops);
void rows_follow_growth(Rows *rows);
/* Call it after pairs were found or opened. */
void rows_follow_pairs(Rows *rows);
void rows_follow_warnings(Rows *rows, const Warnings *warnings);
void rows_follow_findings(Rows *rows, const Finding *findings, size_t count, bool are_last);
/* What to call an entry whose name tells nothing, or NULL. */
const char *rows_label(const Rows *rows, EntryId entry);

void rows_set_filter(Rows *rows, const char *typed);
/* Shows only what differs from the candidate; with NULL, every change. */
void rows_narrow(Rows *rows, const Since *since);

void rows_sort_by_cost(Rows *rows, bool by_cost);
/* Between the plan pane's rows and entries. One with no row gives that of the next line. */
EntryId rows_line_at(const Rows *rows, size_t row);
size_t rows_row_of(const Rows *rows, EntryId entry);

void rows_show_unchanged(Rows *rows, bool show);
bool rows_is_unfolded(const Rows *rows, EntryId entry);
/* Unfolding what has nothing changed in it shows what is unchanged. */
void rows_set_unfolded(Rows *rows, EntryId entry, bool unfolded);
/* Gives the entry a row in the tree, though it be unchanged or folded away. */
void rows_reveal(Rows *rows, EntryId entry);

/* The first row that is not before `entry`, which may be the count. */
size_t rows_seek(const Rows *rows, const EntryList *list, EntryId entry);
bool rows_contain(const Rows *rows, const EntryList *list, EntryId entry);

#endif
