/* The fine pass: lines up what the anchors left with parts of the pool that are nearly equal. */
#ifndef SHIPDIFF_CORE_DELTA_ALIGN_H
#define SHIPDIFF_CORE_DELTA_ALIGN_H

#include "core/delta/pool.h"

/* Gives the chunk's matches, the anchors among them. */
MUST_CHECK bool align_chunk(const Pool *pool, const Buffer *chunk, const Matches *anchors,
                            Matches *matches, Work *work, Error *error);

#endif
