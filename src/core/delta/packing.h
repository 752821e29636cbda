/* A segment as bytes. */
#ifndef SHIPDIFF_CORE_DELTA_PACKING_H
#define SHIPDIFF_CORE_DELTA_PACKING_H

#include "core/delta/delta.h"
#include "core/delta/segment.h"

/* A packed segment follows two numbers of this width: its size in the target, and its own. */
enum {
    SEGMENT_SIZE_BYTES = 4
};

/* More than a segment within its limits can take. */
#define PACKED_SEGMENT_MOST_BYTES (UINT64_C(40) << 20)

/* `segment` is zeroed but for its size. What this accepts is safe to carry out. */
MUST_CHECK bool segment_unpack(CompactFormat format, const Buffer *packed, Source *base,
                               Segment *segment, Work *work, Error *error);

#endif
