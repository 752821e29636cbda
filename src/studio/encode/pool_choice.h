/* Which parts of the base are worth sorting for one chunk of the target. */
#ifndef SHIPDIFF_STUDIO_ENCODE_POOL_CHOICE_H
#define SHIPDIFF_STUDIO_ENCODE_POOL_CHOICE_H

#include "core/delta/delta.h"
#include "studio/encode/hints.h"

typedef struct {
    Source *base;
    DeltaLevel level;
    const DeltaHints *hints;
    const Buffer *chunk;
    uint64_t start;    /* of the chunk, in the target */
    uint64_t expected; /* as for anchors_find */
} PoolNeed;

/* Picks the anchors from what anchors_find gave, and the ranges for what they leave. */
MUST_CHECK bool pool_choose(const PoolNeed *need, const Matches *runs, Matches *anchors,
                            BaseRanges *ranges, Work *work, Error *error);

/* What the anchors leave unused, or if that is too much, what lies beside them. */
BaseRanges pool_choose_format_1(const PoolNeed *need, const Matches *anchors);

#endif
