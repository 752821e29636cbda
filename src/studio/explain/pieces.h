/*
 * A text file's own bytes, for choosing hunks where its view is reformatted and so has none. Lines
 * stay whole, but a minified one is cut at its punctuation.
 */
#ifndef SHIPDIFF_STUDIO_EXPLAIN_PIECES_H
#define SHIPDIFF_STUDIO_EXPLAIN_PIECES_H

#include "studio/explain/explanation.h"

/* Starts zeroed, and stays in place. */
typedef struct {
    Explanation shown;                  /* has only `lines`, with a line for each piece */
    ARRAY(uint32_t) starts[SIDE_COUNT]; /* of each piece, in the bytes of its Text */
} Pieces;

/* Free them even after a failure. */
MUST_CHECK bool pieces_make(const Text texts[SIDE_COUNT], Pieces *pieces, Work *work, Error *error);
void pieces_free(Pieces *pieces);

#endif
