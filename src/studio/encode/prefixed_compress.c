#include "studio/encode/prefixed_compress.h"

#include <zstd.h>

#include "core/base/memory.h"

/*
 * The thorough levels manage a few megabytes a second, so they get only small input. Level 7 makes
 * over ten times the bytes of level 9 when every member of a large zip has a new time.
 */
static int level_for(size_t size)
{
    return size <= MIB(2) ? 16 : 9;
}

static int window_log_for(size_t size)
{
    int log = ZSTD_cParam_getBounds(ZSTD_c_windowLog).lowerBound;
    while (((size_t)1 << log) < size)
        log++;
    return log;
}

static size_t configure(ZSTD_CCtx *context, const Buffer *prefix, const Buffer *plain)
{
    const size_t size = prefix->size + plain->size;
    const struct {
        ZSTD_cParameter name;
        int value;
    } settings[] = {
        {ZSTD_c_compressionLevel, level_for(size)},
        {ZSTD_c_windowLog, window_log_for(size)},
        {ZSTD_c_enableLongDistanceMatching, 1},
        {ZSTD_c_checksumFlag, 1},
    };
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        const size_t status = ZSTD_CCtx_setParameter(context, settings[i].name, settings[i].value);
        if (ZSTD_isError(status))
            return status;
    }
    /* zstd codes differently if the input adjoins the prefix, which a Buffer's NUL prevents. */
    return ZSTD_CCtx_refPrefix(context, prefix->bytes, prefix->size);
}

bool prefixed_compress(const Buffer *prefix, const Buffer *plain, Buffer *out, Error *error)
{
    ZSTD_CCtx *context = ZSTD_createCCtx();
    if (!context)
        return error_set(error, "cannot start zstd");
    const size_t start = out->size, room = ZSTD_compressBound(plain->size);
    size_t result = configure(context, prefix, plain);
    if (!ZSTD_isError(result))
        result = ZSTD_compress2(context, buffer_extend(out, room), room, plain->bytes, plain->size);
    ZSTD_freeCCtx(context);
    if (ZSTD_isError(result))
        return error_set(error, "cannot compress: %s", ZSTD_getErrorName(result));
    buffer_truncate(out, start + result);
    return true;
}
