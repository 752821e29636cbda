#include "core/package/prefixed.h"

#include <zstd.h>
#include <zstd_errors.h>

#include "core/base/scope.h"

bool prefixed_decompress(const Buffer *prefix, const Buffer *packed, size_t limit, Buffer *out)
{
    /* Its codes for "unknown" and "damaged" are above any limit. */
    const unsigned long long size = ZSTD_getFrameContentSize(packed->bytes, packed->size);
    if (size > limit)
        return false;
    uint8_t *plain = buffer_extend(out, size);
    ZSTD_DCtx *context = ZSTD_createDCtx();
    if (!context)
        scope_out_of_memory();
    size_t result = ZSTD_DCtx_refPrefix(context, prefix->bytes, prefix->size);
    if (!ZSTD_isError(result))
        result = ZSTD_decompressDCtx(context, plain, size, packed->bytes, packed->size);
    ZSTD_freeDCtx(context);
    if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
        scope_out_of_memory();
    return result == size;
}
