/* The coarse pass: equal runs, found anywhere in a base of any size through samples of it. */
#ifndef SHIPDIFF_STUDIO_ENCODE_ANCHORS_H
#define SHIPDIFF_STUDIO_ENCODE_ANCHORS_H

#include "core/delta/segment.h"

/* A run of this length is taken as it is. For a shorter one, the fine pass may find better. */
enum {
    SHORTEST_ANCHOR = 512
};

typedef struct AnchorIndex AnchorIndex;

/* Reads all of `base` once, and borrows it. */
MUST_CHECK bool anchors_index(Source *base, AnchorIndex **index, Work *work, Error *error);
void anchors_free(AnchorIndex *index);

/*
 * Gives runs of all lengths. `expected` is where in the base the chunk would start if nothing had
 * changed since the last.
 */
MUST_CHECK bool anchors_find(const AnchorIndex *index, const Buffer *chunk, uint64_t expected,
                             Matches *runs, Work *work, Error *error);

#endif
