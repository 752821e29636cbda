/* Writes a segment as the bytes that core/delta/packing.h reads. */
#ifndef SHIPDIFF_STUDIO_ENCODE_SEGMENT_PACK_H
#define SHIPDIFF_STUDIO_ENCODE_SEGMENT_PACK_H

#include "core/delta/packing.h"

MUST_CHECK bool segment_pack(const Segment *segment, Source *base, DeltaLevel level, Buffer *out,
                             Work *work, Error *error);

#endif
