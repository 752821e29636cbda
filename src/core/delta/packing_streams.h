/*
 * What packing a segment and unpacking it agree on. Numbers of one kind go into a stream of their
 * own, where the compressor finds their patterns.
 */
#ifndef SHIPDIFF_CORE_DELTA_PACKING_STREAMS_H
#define SHIPDIFF_CORE_DELTA_PACKING_STREAMS_H

#include <string.h>

#include "core/delta/packing.h"

/* In the order of the format. DELTA_MAX has only those before STREAM_LITERALS. */
typedef enum {
    STREAM_GAPS,
    STREAM_SIZES,
    STREAM_REFERENCES,
    STREAM_OFFSETS,
    STREAM_LITERALS,
    STREAM_EDIT_RUNS,
    STREAM_EDIT_VALUES,
    STREAM_COUNT
} StreamKind;

/* In format 2, these may be added to a segment's level. */
enum {
    HAS_FIELDS = 2,
    HAS_GOALS = 4,
};

/* A match's byte of flags. */
enum {
    HAS_EDITS = 1,
    IS_RELOCATED = 2,
    HAS_OFFSET = 4,
    REFERENCE_SHIFT = 3,
};

enum {
    RECENT_MATCHES = 16,
    NEARBY_BYTES = 1 << 12,
    /* A run of edits has its length in the low bits of its code, or 0 there if the length follows.
     */
    RUN_BITS = 2,
    LONGEST_SHORT_RUN = (1 << RUN_BITS) - 1,
};

typedef struct {
    Buffer plain[STREAM_COUNT], packed[STREAM_COUNT];
} SegmentStreams;

/* A match is placed against a recent one: on its diagonal, or where it ended in the base. */
typedef struct {
    Match recent[RECENT_MATCHES];
} Places;

static inline uint64_t place_by(const Places *places, unsigned reference, uint32_t target)
{
    const Match *recent = &places->recent[reference / 2];
    return recent->base + (reference % 2 ? recent->size : target - recent->target);
}

static inline uint64_t magnitude(int64_t offset)
{
    return offset < 0 ? -(uint64_t)offset : (uint64_t)offset;
}

static inline void remember(Places *places, unsigned reference, int64_t offset, Match match)
{
    const size_t dropped = magnitude(offset) < NEARBY_BYTES ? reference / 2 : RECENT_MATCHES - 1;
    memmove(places->recent + 1, places->recent, dropped * sizeof(Match));
    places->recent[0] = match;
}

static inline size_t streams_of(DeltaLevel level, bool has_fields)
{
    return level == DELTA_MAX ? STREAM_LITERALS : has_fields ? STREAM_EDIT_RUNS : STREAM_COUNT;
}

static inline void free_streams(SegmentStreams *streams)
{
    for (size_t kind = 0; kind < STREAM_COUNT; kind++) {
        buffer_free(&streams->plain[kind]);
        buffer_free(&streams->packed[kind]);
    }
}

#endif
