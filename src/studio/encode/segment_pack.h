/* Writes a segment as the bytes that core/delta/packing.h reads. */
#ifndef SHIPDIFF_STUDIO_ENCODE_SEGMENT_PACK_H
#define SHIPDIFF_STUDIO_ENCODE_SEGMENT_PACK_H

#include "core/delta/packing.h"

/* Whether the edits as `fields` save enough at DELTA_FAST to be worth a player's time. */
bool segment_fields_win(const Segment *segment, const Buffer *fields);

/* `fields` has the edits as core/delta/fields.h codes them, or is empty. It may be emptied. */
MUST_CHECK bool segment_pack(CompactFormat format, const Segment *segment, Source *base,
                             DeltaLevel level, Buffer *fields, Buffer *out, Work *work,
                             Error *error);

#endif
