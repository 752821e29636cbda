/* One stream of bytes, coded against another. shipdiff-compact(5) specifies the result. */
#ifndef SHIPDIFF_CORE_DELTA_DELTA_H
#define SHIPDIFF_CORE_DELTA_DELTA_H

#include "core/io/source.h"

/* The versions of the compact form. Deltas and expansions differ between them. */
typedef enum {
    COMPACT_FORMAT_1 = 1,
    COMPACT_FORMAT_2,
    COMPACT_FORMAT_NEWEST = COMPACT_FORMAT_2
} CompactFormat;

/* Each segment stores its level as this number. */
typedef enum {
    DELTA_FAST,
    DELTA_MAX /* modelled: smaller, and slower to decode */
} DeltaLevel;

/*
 * The target, of `size` bytes, as a sequential source that is decoded as it is read. It retains
 * the other two, and borrows `work` for its threads. Damage is an ERROR_FORMAT where it shows, but
 * a wrong base or delta may also just give wrong bytes: the caller checks hashes.
 */
NEVER_NULL Source *delta_open(CompactFormat format, Source *base, Source *delta, uint64_t size,
                              Work *work);

#endif
