/* The parts of a modelled segment. Each is coded without the others, so they can run at once. */
#ifndef SHIPDIFF_CORE_DELTA_MODEL_LANE_H
#define SHIPDIFF_CORE_DELTA_MODEL_LANE_H

#include "core/delta/model_coder.h"
#include "core/delta/segment.h"

typedef struct {
    const Segment *segment; /* when decoding, only its size and matches */
    Source *base;
    Work *work;
    Coder coder;
} Lane;

/* Reads the base around a match, where whatever lies outside the base is zeros. */
MUST_CHECK bool lane_read(const Lane *lane, int64_t offset, uint8_t *bytes, size_t size,
                          Error *error);
/* Fails if the work was cancelled, or the decoder has run out of input. */
MUST_CHECK bool lane_check(const Lane *lane, Error *error);

/* Codes all the edits. `decoded` is NULL when encoding. */
MUST_CHECK bool lane_code_edits(Lane *lane, Edits *decoded, Error *error);

enum {
    LITERAL_BLOCK_BYTES = 2048
};

/* A range of the segment's literals. */
typedef struct {
    size_t start, end;
    const uint8_t *packed; /* for each block of all the literals: nonzero if it is not modelled */
    uint8_t *decoded;      /* all the literals; NULL when encoding */
} LiteralRange;

MUST_CHECK bool lane_code_literals(Lane *lane, const LiteralRange *range, Error *error);

#endif
