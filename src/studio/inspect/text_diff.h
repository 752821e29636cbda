/* Two texts, compared line by line and laid side by side. */
#ifndef SHIPDIFF_STUDIO_INSPECT_TEXT_DIFF_H
#define SHIPDIFF_STUDIO_INSPECT_TEXT_DIFF_H

#include "studio/inspect/gnu_diff.h"
#include "studio/inspect/text.h"

#define NO_LINE UINT32_MAX

typedef struct {
    uint32_t line[SIDE_COUNT]; /* from 0; NO_LINE on a side that has none here */
    bool changed;
} TextRow;

/* Starts zeroed. */
typedef struct {
    const Text *text[SIDE_COUNT]; /* borrowed */
    ARRAY(TextRow) rows;
    Hunks hunks;                        /* the runs of changed rows */
    uint32_t changed_lines[SIDE_COUNT]; /* removed, and added */
    /* Lines differ, but in nothing else. Only then is a line changed for its end alone. */
    bool only_line_ends;
    uint32_t changed_ends; /* unchanged rows whose two lines end differently */
} TextDiff;

/* May run GNU diff, which cancelling `work` stops. */
MUST_CHECK bool text_diff_compare(const Text *old, const Text *new, TextDiff *diff, Work *work,
                                  Error *error);
void text_diff_free(TextDiff *diff);

static inline TextLine text_diff_line(const TextDiff *diff, Side side, uint32_t line)
{
    return text_line(diff->text[side], line);
}

/* Whether the texts are equal but for how their lines end, if even that. */
bool text_equal_but_for_ends(const Text *old, const Text *new);

#endif
