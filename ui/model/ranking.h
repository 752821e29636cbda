/* The lines of the plan with the heaviest first, each still beneath its package or moved folder. */
#ifndef SHIPDIFF_UI_MODEL_RANKING_H
#define SHIPDIFF_UI_MODEL_RANKING_H

#include "ui/model/walk.h"

/* Starts zeroed. A line is an index into the list that was last sorted. */
typedef struct {
    ARRAY(uint64_t) costs; /* by entry */
    ARRAY(uint32_t) line_at, row_of;
} Ranking;

/* Notes the costs as they are now, so that later decisions move no row from under the cursor. */
void ranking_weigh(Ranking *ranking, const Plan *plan);
/* `lines` is in path order. */
void ranking_sort(Ranking *ranking, const Plan *plan, const EntryList *lines);
/* Takes a ranking of `before` to one of `after`. Lines that only left cost no new sort. */
void ranking_follow(Ranking *ranking, const Plan *plan, const EntryList *before,
                    const EntryList *after);
void ranking_free(Ranking *ranking);

#endif
