/* Two contents of any size, compared offset by offset and read only where someone looks. */
#ifndef SHIPDIFF_STUDIO_INSPECT_BYTE_DIFF_H
#define SHIPDIFF_STUDIO_INSPECT_BYTE_DIFF_H

#include "studio/plan/plan.h"

#define NO_OFFSET UINT64_MAX

enum {
    BYTE_DIFF_GAP = 16 /* so many equal bytes part two differing ranges */
};

/* One thread at a time may use it. */
typedef struct {
    Source *sides[SIDE_COUNT];    /* borrowed; NULL counts as empty */
    uint64_t reached[SIDE_COUNT]; /* the end of the last read; starts as 0 */
} ByteDiff;

/* That of the longer side. */
uint64_t byte_diff_size(const ByteDiff *diff);

/* Replaces `bytes` with as much of the range as each side has. */
MUST_CHECK bool byte_diff_read(ByteDiff *diff, uint64_t offset, size_t size,
                               Buffer bytes[SIDE_COUNT], Work *work, Error *error);

/*
 * The start of the first differing range at or after `from`, or of the last one before it; else
 * NO_OFFSET. What only one side has differs.
 */
MUST_CHECK bool byte_diff_find(ByteDiff *diff, uint64_t from, bool forwards, uint64_t *found,
                               Work *work, Error *error);

#endif
