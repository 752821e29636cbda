/* Sets of places in the base. */
#ifndef SHIPDIFF_STUDIO_ENCODE_RANGES_H
#define SHIPDIFF_STUDIO_ENCODE_RANGES_H

#include "core/delta/segment.h"

typedef struct {
    uint64_t start, end;
} BaseRange;

typedef ARRAY(BaseRange) BaseRanges;

/* Sorts them, joins those that touch, and drops empty ones. Gives their size. */
uint64_t ranges_merge(BaseRanges *ranges);
/* Adds the parts of `range` that are not in `others`, which are merged. Gives their size. */
uint64_t ranges_add_outside(BaseRanges *ranges, BaseRange range, const BaseRanges *others);
/* What the matches read, merged. */
BaseRanges ranges_of_matches(const Matches *matches);

#endif
