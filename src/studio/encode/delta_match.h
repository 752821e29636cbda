/* Finds the matches of a target, a chunk at a time. */
#ifndef SHIPDIFF_STUDIO_ENCODE_DELTA_MATCH_H
#define SHIPDIFF_STUDIO_ENCODE_DELTA_MATCH_H

#include "studio/encode/format_1_anchors.h"
#include "studio/encode/pool_choice.h"
#include "studio/encode/repeats.h"

/* Starts zeroed but for the base, the level and the hints in `need`. */
typedef struct {
    PoolNeed need;
    AnchorIndex *index;
    Repeats *repeats;
    BlockIndex *format_1_index; /* in place of those two */
} DeltaMatcher;

MUST_CHECK bool delta_match_start(DeltaMatcher *matcher, CompactFormat format, Source *target,
                                  Work *work, Error *error);
/* Gives the matches of the target's next chunk. `matches` starts empty. */
MUST_CHECK bool delta_match_chunk(DeltaMatcher *matcher, const Buffer *chunk, Matches *matches,
                                  Work *work, Error *error);
void delta_match_free(DeltaMatcher *matcher);

#endif
