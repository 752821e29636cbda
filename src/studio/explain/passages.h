/* The parts of a comparison of lines that are worth showing: the changes, with what is around. */
#ifndef SHIPDIFF_STUDIO_EXPLAIN_PASSAGES_H
#define SHIPDIFF_STUDIO_EXPLAIN_PASSAGES_H

#include "studio/explain/explanation.h"

typedef struct {
    uint32_t first, end; /* rows */
    char *places;        /* of its changes, as raw bytes; "" if they are not known */
    bool is_bare;        /* it has no unchanged rows, and may share a heading with the one before */
} Passage;

typedef ARRAY(Passage) Passages;

/* For an explanation that has `lines`. */
void passages_find(const Explanation *explanation, Passages *passages);
void passages_free(Passages *passages);
/* Whether one of them goes under the heading of the one before. */
bool passage_shares_heading(const Passages *passages, const Passage *passage);

/* One side of a row. An unchanged row has only one of these. */
typedef struct {
    uint32_t row;
    Side side;
} UnifiedLine;

typedef ARRAY(UnifiedLine) UnifiedLines;

/* Appends these rows as a unified diff has them: in each run of changes, the old lines first. */
void passage_unify(const TextDiff *diff, uint32_t first, uint32_t end, UnifiedLines *lines);

#endif
