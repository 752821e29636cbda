/* Finding how far a source and a chunk in memory are equal around a place. */
#ifndef SHIPDIFF_STUDIO_ENCODE_EQUAL_RUN_H
#define SHIPDIFF_STUDIO_ENCODE_EQUAL_RUN_H

#include "core/delta/segment.h"

/* Starts zeroed but for the first two. It keeps what it read last, as the next run is often near.
 */
typedef struct {
    Source *source;
    const uint8_t *chunk;
    uint64_t start;
    size_t size;
    uint8_t bytes[1 << 16];
} RunFinder;

/*
 * Grows an empty `run` both ways while the bytes are equal, between `floor` and `ceiling` in the
 * chunk. It stays empty if its first byte differs, or is outside the source.
 */
MUST_CHECK bool equal_run_grow(RunFinder *finder, Match *run, uint32_t floor, uint32_t ceiling,
                               Error *error);

#endif
