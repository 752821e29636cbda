/* The fine pass: lines up what the anchors left with parts of the pool that are nearly equal. */
#ifndef SHIPDIFF_STUDIO_ENCODE_ALIGN_H
#define SHIPDIFF_STUDIO_ENCODE_ALIGN_H

#include "studio/encode/pool.h"

/* Gives the chunk's matches, the anchors among them. */
MUST_CHECK bool align_chunk(const Pool *pool, const Buffer *chunk, const Matches *anchors,
                            Matches *matches, Work *work, Error *error);

#endif
