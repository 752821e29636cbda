/* A text's two sides: next to each other, or unified. */
#ifndef SHIPDIFF_UI_VIEWS_TEXT_VIEW_H
#define SHIPDIFF_UI_VIEWS_TEXT_VIEW_H

#include "studio/inspect/text_diff.h"
#include "ui/kit/list.h"

/* A place is a line of the view: an index into the diff's `rows`, or into its `unified`. */
typedef struct {
    const TextDiff *diff;
    bool unified;
    const char *query; /* borrowed, or NULL */
    List list;
    size_t mark;   /* the place of the last jump, or SIZE_MAX */
    size_t shift;  /* characters scrolled off to the left */
    size_t wanted; /* a column that the next drawing brings into sight, or SIZE_MAX */
} TextView;

/* Starts at the first change. */
void text_view_init(TextView *view, const TextDiff *diff, bool unified);
void text_view_draw(TextView *view, Area area);
/* "-1 +2 lines in 1 place", or what else tells the sides apart. */
void text_view_summarise(const TextDiff *diff, Buffer *out);

/* Does a movement, or ACTION_LAYOUT. False if a jump found nowhere to go. */
bool text_view_act(TextView *view, KeyAction action);
/* Goes to the next line that holds `query` in any letter case, round the end if need be. */
bool text_view_find(TextView *view, bool forwards);

#endif
