/* A stretch of the target, as literal bytes and as matches in the base that are nearly equal. */
#ifndef SHIPDIFF_CORE_DELTA_SEGMENT_H
#define SHIPDIFF_CORE_DELTA_SEGMENT_H

#include "core/base/array.h"
#include "core/io/source.h"

/* These bound what a decoder holds in memory. */
enum {
    SEGMENT_MOST_BYTES = 64 << 20,
    SEGMENT_MOST_LITERALS = 16 << 20,
    SEGMENT_MOST_MATCHES = 1 << 19,
    SEGMENT_MOST_EDITS = 1 << 21,
};

/* Matches are in the target's order and do not overlap. What lies between them is literal. */
typedef struct {
    uint64_t base;   /* offset in the base */
    uint32_t target; /* offset in the segment */
    uint32_t size;
    bool has_edits; /* false promises that it has none */
    bool relocated; /* at DELTA_FAST: its edits are what is left after delta/relocate.h */
} Match;

/* A byte within a match that differs from the base's. */
typedef struct {
    uint32_t target;    /* offset in the segment */
    uint8_t difference; /* the target's byte minus the base's; never 0 */
} Edit;

typedef ARRAY(Match) Matches;
typedef ARRAY(Edit) Edits;

typedef struct {
    uint32_t size;
    Matches matches;
    Edits edits; /* in order */
    Buffer literals;
    bool has_goals;  /* its literals are packed after literal_calls_to_goals */
    bool has_fields; /* its edits are packed as delta/fields.h codes them */
} Segment;

/* A repeat has no edits, and reads the target's earlier bytes as if they followed the base. */
static inline bool match_is_repeat(const Match *match, uint64_t base_size)
{
    return match->base >= base_size;
}

void segment_free(Segment *segment);

#endif
