#include "core/io/codec.h"

#define ZLIB_CONST
#include <zlib.h>

#include "core/base/arithmetic.h"
#include "core/base/memory.h"
#include "core/io/allocators.h"

#define CHUNK_BYTES KIB(32)

typedef struct {
    Source *container;
    Stored stored;
    const Decompressor *decoder;
    void *state; /* the decoder's, which stands at `produced`; NULL until it is started */
    Flow flow;
    uint64_t consumed, produced;
    uint32_t crc;
    uint8_t *input;
} Decoding;

static bool write_counted(void *state, const void *bytes, size_t size, Error *error)
{
    CrcCounter *counter = state;
    counter->crc = (uint32_t)crc32_z(counter->crc, bytes, size);
    counter->size += size;
    return sink_write(counter->next, bytes, size, error);
}

Sink crc_start(CrcCounter *counter, Sink next)
{
    *counter = (CrcCounter){.next = next};
    return (Sink){write_counted, counter};
}

static bool damaged(const char *name, const char *cause, Error *error)
{
    return error_format(error, "%s: damaged: %s", name, cause);
}

static bool check_crc(const Stored *stored, uint32_t crc, const char *name, Error *error)
{
    return !stored->has_crc || crc == stored->crc || damaged(name, "its CRC is wrong", error);
}

void flow_advance(Flow *flow, size_t in_left, size_t out_left)
{
    flow->in += flow->in_size - in_left;
    flow->in_size = in_left;
    flow->out += flow->out_size - out_left;
    flow->out_size = out_left;
}

static const char *start_zlib(void *state, const Stored *stored)
{
    (void)stored;
    z_stream *stream = state;
    *stream = (z_stream){ZLIB_ALLOCATOR};
    return inflateInit2(stream, -MAX_WBITS) == Z_OK ? NULL : "cannot start zlib";
}

static const char *step_zlib(void *state, Flow *flow)
{
    z_stream *stream = state;
    stream->next_in = flow->in;
    stream->avail_in = (uInt)flow->in_size;
    stream->next_out = flow->out;
    stream->avail_out = (uInt)flow->out_size;
    const int status = inflate(stream, Z_NO_FLUSH);
    flow_advance(flow, stream->avail_in, stream->avail_out);
    flow->ended = status == Z_STREAM_END;
    return status == Z_OK || flow->ended ? NULL : UNDECODABLE;
}

static void stop_zlib(void *state)
{
    inflateEnd(state);
}

static const Decompressor zlib_decoder = {sizeof(z_stream), start_zlib, step_zlib, stop_zlib};

static void decoding_stop(Decoding *decoding)
{
    if (decoding->state)
        decoding->decoder->stop(decoding->state);
    memory_free(decoding->state);
    memory_free(decoding->input);
    *decoding = (Decoding){
        .container = decoding->container, .stored = decoding->stored, .decoder = decoding->decoder};
}

static bool decoding_start(Decoding *decoding, const char *name, Error *error)
{
    decoding_stop(decoding);
    decoding->input = memory_alloc(MIN(decoding->stored.stored_size + 1, CHUNK_BYTES));
    decoding->state = memory_zeroed(1, decoding->decoder->state_bytes);
    const char *fault = decoding->decoder->start(decoding->state, &decoding->stored);
    return !fault || error_set(error, "%s: %s", name, fault);
}

static bool decoding_refill(Decoding *decoding, Error *error)
{
    const uint64_t done = decoding->consumed, left = decoding->stored.stored_size - done;
    Flow *flow = &decoding->flow;
    flow->in = decoding->input;
    flow->in_size = MIN(left, CHUNK_BYTES);
    flow->in_is_last = flow->in_size == left;
    decoding->consumed += flow->in_size;
    return source_read(decoding->container, decoding->stored.offset + done, decoding->input,
                       flow->in_size, error);
}

/* Fills the flow's output, unless the compressed data ends first. */
static bool decoding_run(Decoding *decoding, const char *name, Error *error)
{
    Flow *flow = &decoding->flow;
    while (flow->out_size > 0 && !flow->ended) {
        if (flow->in_size == 0 && !decoding_refill(decoding, error))
            return false;
        const size_t before = flow->in_size + flow->out_size;
        const char *fault = decoding->decoder->step(decoding->state, flow);
        if (!fault && !flow->ended && flow->in_size + flow->out_size == before)
            fault = UNDECODABLE;
        if (fault)
            return error_format(error, "%s: %s", name, fault);
    }
    return true;
}

/* Decodes the next `size` bytes into `bytes`, or drops them if that is NULL. */
static bool decoding_take(Decoding *decoding, uint8_t *bytes, uint64_t size, const char *name,
                          Error *error)
{
    uint8_t dropped[CHUNK_BYTES];
    for (uint64_t done = 0; done < size; done += CHUNK_BYTES) {
        const size_t step = MIN(size - done, CHUNK_BYTES);
        uint8_t *out = bytes ? bytes + done : dropped;
        decoding->flow.out = out;
        decoding->flow.out_size = step;
        const bool ok = decoding_run(decoding, name, error);
        decoding->flow.out = NULL;
        if (!ok)
            return false;
        if (decoding->flow.out_size > 0)
            return damaged(name, "it is shorter than its stated size", error);
        decoding->crc = (uint32_t)crc32_z(decoding->crc, out, step);
        decoding->produced += step;
    }
    return true;
}

static bool decoding_check_end(Decoding *decoding, const char *name, Error *error)
{
    uint8_t surplus = 0;
    decoding->flow.out = &surplus;
    decoding->flow.out_size = 1;
    const bool ok = decoding_run(decoding, name, error);
    decoding->flow.out = NULL;
    if (ok && decoding->flow.out_size == 0)
        return damaged(name, "it is longer than its stated size", error);
    return ok && check_crc(&decoding->stored, decoding->crc, name, error);
}

static bool read_decoded(Source *source, uint64_t offset, void *bytes, size_t size, Error *error)
{
    Decoding *decoding = source->state;
    const char *name = source->name;
    const bool is_last = offset + size == source->size;
    const bool ok = ((decoding->state && offset >= decoding->produced) ||
                     decoding_start(decoding, name, error)) &&
                    decoding_take(decoding, NULL, offset - decoding->produced, name, error) &&
                    decoding_take(decoding, bytes, size, name, error) &&
                    (!is_last || decoding_check_end(decoding, name, error));
    if (!ok || is_last)
        decoding_stop(decoding);
    return ok;
}

static void free_decoding(void *state)
{
    Decoding *decoding = state;
    decoding_stop(decoding);
    source_release(decoding->container);
    memory_free(decoding);
}

Source *stored_open(Source *container, const Stored *stored, const char *name)
{
    static const SourceType type = {read_decoded, free_decoding};
    if (stored->codec == CODEC_NONE)
        return source_slice(container, stored->offset, stored->size, name);
    Decoding *decoding = memory_alloc(sizeof *decoding);
    *decoding = (Decoding){.container = source_retain(container),
                           .stored = *stored,
                           .decoder = stored->decoder ? stored->decoder : &zlib_decoder};
    Source *source = source_new(&type, decoding, stored->size, name);
    source->sequential = true;
    return source;
}

bool stored_verify(Source *container, const Stored *stored, const char *name, Work *work,
                   Error *error)
{
    Source *content = stored_open(container, stored, name);
    CrcCounter counter;
    bool ok = false;
    if (stored->codec == CODEC_NONE)
        ok = source_copy(content, crc_start(&counter, sink_to_nowhere()), work, error) &&
             check_crc(stored, counter.crc, name, error);
    else if (stored->size > 0)
        ok = source_copy(content, sink_to_nowhere(), work, error);
    else /* Empty content has no last byte whose reading would check it. */
        ok = read_decoded(content, 0, NULL, 0, error);
    source_release(content);
    return ok;
}
