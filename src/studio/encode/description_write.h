/* Writing what core/expand/description.h reads. */
#ifndef SHIPDIFF_STUDIO_ENCODE_DESCRIPTION_WRITE_H
#define SHIPDIFF_STUDIO_ENCODE_DESCRIPTION_WRITE_H

#include "core/expand/outline.h"

/* Describes a finished outline, which container_split made and which still has its store.
 * The `dropped` files, unless that is NULL, are left out. */
MUST_CHECK bool description_write(const Outline *base, const bool *dropped, Buffer *out, Work *work,
                                  Error *error);

#endif
