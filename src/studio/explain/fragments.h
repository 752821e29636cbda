/*
 * A text file's own bytes, for choosing hunks where its view is reformatted and so has none. Lines
 * stay whole, but a minified one is cut at its punctuation.
 */
#ifndef SHIPDIFF_STUDIO_EXPLAIN_FRAGMENTS_H
#define SHIPDIFF_STUDIO_EXPLAIN_FRAGMENTS_H

#include "studio/explain/explanation.h"

/* Starts zeroed, and stays in place. */
typedef struct {
    Explanation shown;                  /* has only `lines`, with a line for each fragment */
    ARRAY(uint32_t) starts[SIDE_COUNT]; /* of each fragment, in the bytes of its Text */
} Fragments;

/* Free them even after a failure. */
MUST_CHECK bool fragments_make(const Text texts[SIDE_COUNT], Fragments *fragments, Work *work,
                               Error *error);
void fragments_free(Fragments *fragments);

#endif
