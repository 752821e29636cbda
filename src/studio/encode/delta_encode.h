/* Makes the deltas that core/delta/delta.h reads. */
#ifndef SHIPDIFF_STUDIO_ENCODE_DELTA_ENCODE_H
#define SHIPDIFF_STUDIO_ENCODE_DELTA_ENCODE_H

#include "core/delta/delta.h"
#include "studio/encode/hints.h"

/*
 * Neither source is sequential, and `base` may be empty. Memory is bounded whatever their sizes,
 * and the bytes do not depend on the number of threads.
 */
MUST_CHECK bool delta_encode(CompactFormat format, Source *base, Source *target, DeltaLevel level,
                             Sink sink, Work *work, Error *error);

/* Is shown each segment in the target's order, with the bytes that it takes in the delta. */
typedef struct {
    void (*see)(void *context, const Segment *segment, size_t stored_size);
    void *context;
} SegmentObserver;

/* The same, with hints, which may be NULL, and an observer, whose `see` may be NULL. */
MUST_CHECK bool delta_encode_observed(CompactFormat format, Source *base, Source *target,
                                      DeltaLevel level, Sink sink, const DeltaHints *hints,
                                      SegmentObserver observer, Work *work, Error *error);

#endif
