/* A comparison of lines, cut into the lines of a screen. */
#ifndef SHIPDIFF_UI_VIEWS_TEXT_LAYOUT_H
#define SHIPDIFF_UI_VIEWS_TEXT_LAYOUT_H

#include "studio/explain/passages.h"
#include "studio/inspect/word_diff.h"
#include "ui/kit/canvas.h"

enum {
    TAB_WIDTH = 4
};

typedef struct {
    bool unified; /* else the sides stand next to each other */
    bool folded;  /* only the passages show */
    int room;     /* the columns for a side's text; 0 leaves lines whole */
} TextShape;

typedef struct {
    uint32_t start, end;
} LinePart;

/* A heading, or a part of a row. */
typedef struct {
    uint32_t row;
    uint32_t heading; /* its passage's index plus one, or 0 */
    bool shows[SIDE_COUNT];
    bool continues; /* the screen line above it is of the same line */
    LinePart parts[SIDE_COUNT];
} ScreenLine;

/* Starts zeroed. */
typedef struct {
    TextShape shape;
    ARRAY(ScreenLine) lines;
} TextLayout;

void text_layout_make(TextLayout *layout, const TextDiff *diff, const Passages *passages,
                      TextShape shape, const Canvas *canvas);
/* The screen line with this byte of a row's side; failing that the row's first, or the next. */
size_t text_layout_find(const TextLayout *layout, uint32_t row, Side side, size_t offset);

#endif
