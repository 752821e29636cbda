/* Makes what core/package/prefixed.h reads. */
#ifndef SHIPDIFF_STUDIO_ENCODE_PREFIXED_COMPRESS_H
#define SHIPDIFF_STUDIO_ENCODE_PREFIXED_COMPRESS_H

#include "core/package/prefixed.h"

/* Appends one zstd frame, with its size and checksum. The same input gives the same bytes. */
MUST_CHECK bool prefixed_compress(const Buffer *prefix, const Buffer *plain, Buffer *out,
                                  Error *error);

#endif
