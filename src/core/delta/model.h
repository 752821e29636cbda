/*
 * The modelled coder of DELTA_MAX, in integer arithmetic. It codes a segment's edits and literals;
 * the matches are known to both sides beforehand.
 */
#ifndef SHIPDIFF_CORE_DELTA_MODEL_H
#define SHIPDIFF_CORE_DELTA_MODEL_H

#include "core/delta/segment.h"

/* Both use two threads where `work` allows, with the same bytes as with one. */
MUST_CHECK bool model_encode(const Segment *segment, Source *base, Buffer *out, Work *work,
                             Error *error);

/*
 * The same, given the edits as delta/fields.h codes them. Those take the place of the model's own
 * if they are shorter, and are otherwise emptied.
 */
MUST_CHECK bool model_encode_beside(const Segment *segment, Source *base, Buffer *fields,
                                    Buffer *out, Work *work, Error *error);

/*
 * Fills in `edits` and `literals`. The matches lie within the base and the segment, and leave at
 * most SEGMENT_MOST_LITERALS between them. Whatever `coded` holds, the result is a valid segment or
 * an ERROR_FORMAT.
 */
MUST_CHECK bool model_decode(const uint8_t *coded, size_t size, Source *base, Segment *segment,
                             Work *work, Error *error);

#endif
