/* Writing what core/expand/description.h reads. */
#ifndef SHIPDIFF_STUDIO_ENCODE_DESCRIPTION_WRITE_H
#define SHIPDIFF_STUDIO_ENCODE_DESCRIPTION_WRITE_H

#include "core/expand/outline.h"

/* Describes a finished outline, which container_split made and which still has its store. */
MUST_CHECK bool description_write(const Outline *base, Buffer *out, Work *work, Error *error);

#endif
