/* The coarse pass: long equal runs, found anywhere in a base of any size through block hashes. */
#ifndef SHIPDIFF_STUDIO_ENCODE_ANCHORS_H
#define SHIPDIFF_STUDIO_ENCODE_ANCHORS_H

#include "core/delta/segment.h"

typedef struct AnchorIndex AnchorIndex;

/* Reads all of `base` once, and borrows it. */
MUST_CHECK bool anchors_index(Source *base, AnchorIndex **index, Work *work, Error *error);
void anchors_free(AnchorIndex *index);

/* `expected` is where in the base the chunk would start if nothing had changed since the last. */
MUST_CHECK bool anchors_find(const AnchorIndex *index, const Buffer *chunk, uint64_t expected,
                             Matches *anchors, Work *work, Error *error);

#endif
