/* Makes the deltas that core/delta/delta.h reads. */
#ifndef SHIPDIFF_STUDIO_ENCODE_DELTA_ENCODE_H
#define SHIPDIFF_STUDIO_ENCODE_DELTA_ENCODE_H

#include "core/delta/delta.h"

/*
 * Neither source is sequential, and `base` may be empty. Memory is bounded whatever their sizes,
 * and the bytes do not depend on the number of threads.
 */
MUST_CHECK bool delta_encode(CompactFormat format, Source *base, Source *target, DeltaLevel level,
                             Sink sink, Work *work, Error *error);

#endif
