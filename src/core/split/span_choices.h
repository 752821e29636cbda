/* How a player comes by the base stream: in format 1, by splitting the bases again. */
#ifndef SHIPDIFF_CORE_SPLIT_SPAN_CHOICES_H
#define SHIPDIFF_CORE_SPLIT_SPAN_CHOICES_H

#include "core/expand/expand.h"

/* As description_expand, for format 1. */
MUST_CHECK bool span_choices_expand(FileList bases, const Buffer *span_choices, Source **base,
                                    Work *work, Error *error);

#endif
