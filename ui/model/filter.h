/* Which entries to show: words that name an action or a state, and text that the path must hold. */
#ifndef SHIPDIFF_UI_MODEL_FILTER_H
#define SHIPDIFF_UI_MODEL_FILTER_H

#include "studio/plan/plan.h"

typedef enum {
    STATE_REVIEWED,
    STATE_UNREVIEWED,
    STATE_REJECTED,
    STATE_STALE,
    STATE_WARNED,
    STATE_COSMETIC,
    STATE_PAIRED
} FilterState;

/* Starts zeroed, which is no filter. The sets have a bit for each value. */
typedef struct {
    char *typed;        /* NULL if there is no filter */
    unsigned actions;   /* any one Change of these */
    unsigned decisions; /* any one Decision of these */
    unsigned states;    /* every FilterState of these */
    Notes texts;        /* all of these, folded */
} Filter;

/* The path last tried, folded, so that its siblings need only their names. Starts zeroed. */
typedef struct {
    Buffer text;
    EntryId parent;
    size_t parent_size; /* 0 while there is none */
} FoldedPath;

/* Replaces the filter. A word in double quotes is text, whatever it says. */
void filter_set(Filter *filter, const char *typed);
void filter_free(Filter *filter);
/* Both ends of a move or a joined pair give the same answer. `found_states` has the states that the
 * plan does not know. */
bool filter_matches(const Filter *filter, const Plan *plan, EntryId entry, unsigned found_states,
                    FoldedPath *path);

#endif
