/* Bytes in memory, compressed by zstd against a similar `prefix` that the reader also has. */
#ifndef SHIPDIFF_CORE_PACKAGE_PREFIXED_H
#define SHIPDIFF_CORE_PACKAGE_PREFIXED_H

#include "core/base/buffer.h"
#include "core/base/error.h"

/* Appends what `packed` holds. False for damage, another prefix, or more than `limit` bytes. */
MUST_CHECK bool prefixed_decompress(const Buffer *prefix, const Buffer *packed, size_t limit,
                                    Buffer *out);

#endif
