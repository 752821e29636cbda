/* The methods of zip besides deflate, each through its own library. */
#include <bzlib.h>
#include <lzma.h>
#include <string.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "core/base/arithmetic.h"
#include "core/base/limits.h"
#include "studio/formats/zip_dialect.h"

#define WINDOW_TOO_LARGE "its dictionary is larger than the limit of 256 MiB"
#define LZMA_MEMORY_BYTES MIB(LIMIT_ZIP_WINDOW_MIB + 1)

enum {
    WINDOW_LOG = 28,
    /* A member starts with a version, the size of the properties, and those. */
    ZIP_LZMA_PROPERTIES_SIZE = 2,
    ZIP_LZMA_PROPERTIES = 4,
    ZIP_LZMA_HEADER_BYTES = 9,
    /* A .lzma file starts with the properties, which end in the dictionary's size, and its own. */
    ALONE_DICTIONARY = 1,
    ALONE_SIZE = 5,
    ALONE_HEADER_BYTES = 13,
};

_Static_assert(LIMIT_ZIP_WINDOW_MIB == 256, "WINDOW_LOG and the message state it too");

typedef struct {
    lzma_stream stream;
    uint64_t size;
    bool past_header;
} Lzma;

static const char *start_bzip2(void *state, const Stored *stored)
{
    (void)stored;
    return BZ2_bzDecompressInit(state, 0, 0) == BZ_OK ? NULL : "cannot start bzip2";
}

static const char *step_bzip2(void *state, Flow *flow)
{
    bz_stream *stream = state;
    stream->next_in = (char *)flow->in;
    stream->avail_in = (unsigned)flow->in_size;
    stream->next_out = (char *)flow->out;
    stream->avail_out = (unsigned)flow->out_size;
    const int status = BZ2_bzDecompress(stream);
    flow_advance(flow, stream->avail_in, stream->avail_out);
    flow->ended = status == BZ_STREAM_END;
    return status == BZ_OK || flow->ended ? NULL : UNDECODABLE;
}

static void stop_bzip2(void *state)
{
    BZ2_bzDecompressEnd(state);
}

static const char *start_xz(void *state, const Stored *stored)
{
    (void)stored;
    Lzma *lzma = state;
    return lzma_stream_decoder(&lzma->stream, LZMA_MEMORY_BYTES, 0) == LZMA_OK ? NULL
                                                                               : "cannot start xz";
}

static const char *step_xz(void *state, Flow *flow)
{
    lzma_stream *stream = &((Lzma *)state)->stream;
    stream->next_in = flow->in;
    stream->avail_in = flow->in_size;
    stream->next_out = flow->out;
    stream->avail_out = flow->out_size;
    const lzma_ret status = lzma_code(stream, LZMA_RUN);
    flow_advance(flow, stream->avail_in, stream->avail_out);
    flow->ended = status == LZMA_STREAM_END;
    if (status == LZMA_MEMLIMIT_ERROR)
        return WINDOW_TOO_LARGE;
    if (status == LZMA_MEM_ERROR)
        return "no memory is left for its dictionary";
    return status == LZMA_OK || flow->ended ? NULL : UNDECODABLE;
}

static void stop_lzma(void *state)
{
    lzma_end(&((Lzma *)state)->stream);
}

static const char *start_lzma(void *state, const Stored *stored)
{
    Lzma *lzma = state;
    lzma->size = stored->size;
    return lzma_alone_decoder(&lzma->stream, LZMA_MEMORY_BYTES) == LZMA_OK ? NULL
                                                                           : "cannot start LZMA";
}

/* Gives liblzma the header of a .lzma file. No dictionary need be larger than the content. */
static const char *step_lzma(void *state, Flow *flow)
{
    Lzma *lzma = state;
    if (lzma->past_header)
        return step_xz(lzma, flow);
    if (flow->in_size < ZIP_LZMA_HEADER_BYTES ||
        binary_load_le(flow->in + ZIP_LZMA_PROPERTIES_SIZE, 2) != ALONE_SIZE)
        return UNDECODABLE;
    uint8_t header[ALONE_HEADER_BYTES];
    memcpy(header, flow->in + ZIP_LZMA_PROPERTIES, ALONE_SIZE);
    const uint64_t dictionary = binary_load_le(header + ALONE_DICTIONARY, 4);
    binary_store_le(header + ALONE_DICTIONARY, 4, MIN(dictionary, lzma->size));
    binary_store_le(header + ALONE_SIZE, 8, lzma->size);
    flow_advance(flow, flow->in_size - ZIP_LZMA_HEADER_BYTES, flow->out_size);
    lzma->past_header = true;
    return step_xz(lzma, &(Flow){.in = header,
                                 .in_size = sizeof header,
                                 .out = flow->out,
                                 .out_size = flow->out_size});
}

static const char *start_zstd(void *state, const Stored *stored)
{
    (void)stored;
    ZSTD_DCtx **context = state;
    *context = ZSTD_createDCtx();
    return *context &&
                   !ZSTD_isError(ZSTD_DCtx_setParameter(*context, ZSTD_d_windowLogMax, WINDOW_LOG))
               ? NULL
               : "cannot start zstd";
}

static const char *step_zstd(void *state, Flow *flow)
{
    ZSTD_inBuffer in = {flow->in, flow->in_size, 0};
    ZSTD_outBuffer out = {flow->out, flow->out_size, 0};
    const size_t status = ZSTD_decompressStream(*(ZSTD_DCtx **)state, &out, &in);
    flow_advance(flow, in.size - in.pos, out.size - out.pos);
    /* One frame may follow another. */
    flow->ended = status == 0 && flow->in_is_last && flow->in_size == 0;
    if (ZSTD_getErrorCode(status) == ZSTD_error_frameParameter_windowTooLarge)
        return WINDOW_TOO_LARGE;
    if (ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation)
        return "no memory is left for its dictionary";
    return ZSTD_isError(status) ? UNDECODABLE : NULL;
}

static void stop_zstd(void *state)
{
    ZSTD_freeDCtx(*(ZSTD_DCtx **)state);
}

const Decompressor *zip_find_decoder(uint16_t method)
{
    static const Decompressor bzip2 = {sizeof(bz_stream), start_bzip2, step_bzip2, stop_bzip2};
    static const Decompressor lzma = {sizeof(Lzma), start_lzma, step_lzma, stop_lzma};
    static const Decompressor xz = {sizeof(Lzma), start_xz, step_xz, stop_lzma};
    static const Decompressor zstd = {sizeof(ZSTD_DCtx *), start_zstd, step_zstd, stop_zstd};
    switch (method) {
    case ZIP_METHOD_DEFLATE64:
        return &deflate64_decoder;
    case ZIP_METHOD_BZIP2:
        return &bzip2;
    case ZIP_METHOD_LZMA:
        return &lzma;
    case ZIP_METHOD_EARLY_ZSTD:
    case ZIP_METHOD_ZSTD:
        return &zstd;
    case ZIP_METHOD_XZ:
        return &xz;
    default:
        return NULL;
    }
}
