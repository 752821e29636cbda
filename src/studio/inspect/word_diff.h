/* Which words of a changed line differ. Its time is linear in the lines' length. */
#ifndef SHIPDIFF_STUDIO_INSPECT_WORD_DIFF_H
#define SHIPDIFF_STUDIO_INSPECT_WORD_DIFF_H

#include "studio/inspect/text_diff.h"

/* Bytes of a line. It never splits a UTF-8 character. */
typedef struct {
    size_t start, end;
} Span;

typedef ARRAY(Span) Spans;

/* Adds each side's changed parts, in order. Where there are very many, they count as one. */
void word_diff_compare(const TextLine lines[SIDE_COUNT], Spans changed[SIDE_COUNT]);

#endif
