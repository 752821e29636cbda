#include "core/package/prefixed.h"

#include <zstd.h>

#include "core/base/memory.h"

bool prefixed_decompress(const Buffer *prefix, const Buffer *packed, size_t limit, Buffer *out)
{
    /* Its codes for "unknown" and "damaged" are above any limit. */
    const unsigned long long size = ZSTD_getFrameContentSize(packed->bytes, packed->size);
    if (size > limit)
        return false;
    ZSTD_DCtx *context = ZSTD_createDCtx();
    const bool ok =
        context && !ZSTD_isError(ZSTD_DCtx_refPrefix(context, prefix->bytes, prefix->size)) &&
        ZSTD_decompressDCtx(context, buffer_extend(out, size), size, packed->bytes, packed->size) ==
            size;
    ZSTD_freeDCtx(context);
    return ok;
}
