/*
 * Codes a segment's edits a field at a time: an address, an index or an instruction. It looks only
 * at the places where it has learned to expect a change, and so is fast enough for DELTA_FAST.
 */
#ifndef SHIPDIFF_CORE_DELTA_FIELDS_H
#define SHIPDIFF_CORE_DELTA_FIELDS_H

#include "core/base/binary.h"
#include "core/delta/delta.h"
#include "core/delta/segment.h"

enum {
    FIELD_LANES = 2,
    STRETCH_BYTES = 8 << 10,
    ARM64_PAGE_BITS = 12,
    ARM64_PAGE_BYTES = 1 << ARM64_PAGE_BITS,
};

/* The values are part of the format. */
typedef enum {
    CODE_PLAIN,  /* little-endian numbers: x86, .NET, and the tables of any program */
    CODE_LEB128, /* WebAssembly */
    CODE_ARM64,
} CodeKind;

/* What the writer says of a stretch. Any value is safe: a wrong one only makes the delta larger. */
typedef struct {
    CodeKind kind;
    /* Of ARM64: what to add to an offset in the base, or in the segment, for its place in a page.
     */
    uint32_t old_phase, new_phase;
} CodeLayout;

/* A part of a match, with the base's bytes and the target's. */
typedef struct {
    uint32_t base, target, size; /* `base` is modulo 2^32 */
    const uint8_t *old;
    uint8_t *new;
} Stretch;

/* Given a lane's stretches in order, with the layout of the one before, which it may change. */
typedef struct {
    void (*survey)(void *state, const Stretch *stretch, CodeLayout *layout);
    void *state;
} Surveyor;

/* The segment's edits are plain differences: no match is relocated. */
MUST_CHECK bool fields_encode(const Segment *segment, Source *base, DeltaLevel level,
                              const Surveyor surveyors[FIELD_LANES], Buffer *out, Work *work,
                              Error *error);

/* Fills in `edits`. Whatever `in` holds, they are valid or there is an ERROR_FORMAT. */
MUST_CHECK bool fields_decode(Cursor *in, Source *base, DeltaLevel level, Segment *segment,
                              Work *work, Error *error);

#endif
