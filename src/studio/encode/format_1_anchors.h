/* The coarse pass as format 1 has it, whose patches may not change. See anchors.h. */
#ifndef SHIPDIFF_STUDIO_ENCODE_FORMAT_1_ANCHORS_H
#define SHIPDIFF_STUDIO_ENCODE_FORMAT_1_ANCHORS_H

#include "studio/encode/anchors.h"

typedef struct BlockIndex BlockIndex;

MUST_CHECK bool format_1_anchors_index(Source *base, BlockIndex **index, Work *work, Error *error);
void format_1_anchors_free(BlockIndex *index);

/* Gives only runs of SHORTEST_ANCHOR bytes or more. */
MUST_CHECK bool format_1_anchors_find(const BlockIndex *index, const Buffer *chunk,
                                      uint64_t expected, Matches *anchors, Work *work,
                                      Error *error);

#endif
