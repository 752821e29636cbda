/* Tells what kind of code a stretch holds from its bytes alone, whatever file it lies in. */
#ifndef SHIPDIFF_STUDIO_ENCODE_CODE_SURVEY_H
#define SHIPDIFF_STUDIO_ENCODE_CODE_SURVEY_H

#include "core/delta/fields.h"

/* Appends the segment's edits as core/delta/fields.h codes them. */
MUST_CHECK bool code_survey_encode(const Segment *segment, Source *base, DeltaLevel level,
                                   Buffer *out, Work *work, Error *error);

#endif
