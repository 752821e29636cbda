/* A comparison of lines: the two sides next to each other, or unified. */
#ifndef SHIPDIFF_UI_VIEWS_TEXT_VIEW_H
#define SHIPDIFF_UI_VIEWS_TEXT_VIEW_H

#include "ui/kit/list.h"
#include "ui/views/text_layout.h"

/* A byte of one side of a row. It holds however the lines are cut. */
typedef struct {
    uint32_t row; /* NO_LINE for none */
    Side side;
    size_t offset;
} TextSpot;

typedef struct {
    uint32_t first, end; /* NO_LINE for none */
} RowRun;

/* How hunks show where they can be chosen. The arrays are borrowed, and by part. */
typedef struct {
    bool has_cursor;
    bool by_line;  /* each part counts as a hunk */
    RowRun cursor; /* as last drawn */
    const uint32_t *first_rows;
    const bool *ships;
    size_t count; /* 0 unless the file is composed, or `by_line` */
} HunkLook;

/* Starts zeroed. */
typedef struct {
    const Explanation *explanation;
    const char *query; /* borrowed, or NULL */
    bool other_layout; /* the user has asked for the one that is not the default */
    bool folded;
    size_t shift; /* characters scrolled off to the left; while it is 0, lines wrap */

    HunkLook hunks;

    Passages passages;
    TextLayout layout;
    bool is_laid_out;
    List list;
    TextSpot mark; /* of the last jump */
    size_t marked; /* its screen line, or SIZE_MAX */
    bool seeks;    /* the next drawing brings it into sight */
    uint32_t compared_row;
    Spans words[SIDE_COUNT]; /* that differ in that row */
} TextView;

/* Starts at the first change. It keeps `other_layout`. */
void text_view_show(TextView *view, const Explanation *explanation);
void text_view_free(TextView *view);

/* The lines that it would take in `area`. */
size_t text_view_measure(TextView *view, Area area);
void text_view_draw(TextView *view, Area area);

/* Does a movement, ACTION_LAYOUT or ACTION_SHOW_UNCHANGED. False if a jump found nowhere to go. */
bool text_view_act(TextView *view, KeyAction action);
/* Goes to the next line that holds `query` in any letter case, round the end if need be. */
bool text_view_find(TextView *view, bool forwards);
/* The line is the new side's if there is one, and counts from 1. */
void text_view_go_to(TextView *view, uint64_t line);

/* The hunk under the cursor: that of the last jump while it is in sight, else the topmost. */
RowRun text_view_cursor_hunk(const TextView *view);
/* The last of the parts that start at or before a row. */
size_t hunk_at_row(const uint32_t *first_rows, size_t count, uint32_t row);

/* For text_draw.c and text_view.c alone. */
const Spans *text_view_changed_words(TextView *view, uint32_t row);
bool text_view_matches_at(const TextView *view, TextLine line, size_t at);
int text_view_room(const TextView *view, bool unified, int width);
void text_view_draw_line(void *context, size_t index, Pen pen);

#endif
