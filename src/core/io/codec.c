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
    z_stream stream;
    bool ready; /* `stream` is set up, and stands at `produced` */
    bool ended; /* the final block has been decoded */
    uint64_t consumed, produced;
    uint32_t crc;
    uint8_t *input;
} Inflater;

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

static void inflater_stop(Inflater *inflater)
{
    if (inflater->ready)
        inflateEnd(&inflater->stream);
    memory_free(inflater->input);
    *inflater = (Inflater){.container = inflater->container, .stored = inflater->stored};
}

static bool inflater_start(Inflater *inflater, const char *name, Error *error)
{
    inflater_stop(inflater);
    inflater->input = memory_alloc(MIN(inflater->stored.stored_size + 1, CHUNK_BYTES));
    inflater->stream = (z_stream){ZLIB_ALLOCATOR};
    inflater->ready = inflateInit2(&inflater->stream, -MAX_WBITS) == Z_OK;
    return inflater->ready || error_set(error, "%s: cannot start zlib", name);
}

/* Fills the stream's output, unless the compressed data ends first. */
static bool inflater_run(Inflater *inflater, const char *name, Error *error)
{
    z_stream *stream = &inflater->stream;
    while (stream->avail_out > 0 && !inflater->ended) {
        if (stream->avail_in == 0) {
            const size_t step = MIN(inflater->stored.stored_size - inflater->consumed, CHUNK_BYTES);
            if (!source_read(inflater->container, inflater->stored.offset + inflater->consumed,
                             inflater->input, step, error))
                return false;
            inflater->consumed += step;
            stream->next_in = inflater->input;
            stream->avail_in = (uInt)step;
        }
        const int status = inflate(stream, Z_NO_FLUSH);
        if (status != Z_OK && status != Z_STREAM_END)
            return damaged(name, "its compressed data cannot be decoded", error);
        inflater->ended = status == Z_STREAM_END;
    }
    return true;
}

/* Decodes the next `size` bytes into `bytes`, or drops them if that is NULL. */
static bool inflater_take(Inflater *inflater, uint8_t *bytes, uint64_t size, const char *name,
                          Error *error)
{
    uint8_t dropped[CHUNK_BYTES];
    for (uint64_t done = 0; done < size; done += CHUNK_BYTES) {
        const size_t step = MIN(size - done, CHUNK_BYTES);
        uint8_t *out = bytes ? bytes + done : dropped;
        inflater->stream.next_out = out;
        inflater->stream.avail_out = (uInt)step;
        const bool ok = inflater_run(inflater, name, error);
        inflater->stream.next_out = NULL;
        if (!ok)
            return false;
        if (inflater->stream.avail_out > 0)
            return damaged(name, "it is shorter than its stated size", error);
        inflater->crc = (uint32_t)crc32_z(inflater->crc, out, step);
        inflater->produced += step;
    }
    return true;
}

static bool inflater_check_end(Inflater *inflater, const char *name, Error *error)
{
    uint8_t surplus = 0;
    inflater->stream.next_out = &surplus;
    inflater->stream.avail_out = 1;
    const bool ok = inflater_run(inflater, name, error);
    inflater->stream.next_out = NULL;
    if (ok && inflater->stream.avail_out == 0)
        return damaged(name, "it is longer than its stated size", error);
    return ok && check_crc(&inflater->stored, inflater->crc, name, error);
}

static bool read_inflated(Source *source, uint64_t offset, void *bytes, size_t size, Error *error)
{
    Inflater *inflater = source->state;
    const char *name = source->name;
    const bool is_last = offset + size == source->size;
    const bool ok = ((inflater->ready && offset >= inflater->produced) ||
                     inflater_start(inflater, name, error)) &&
                    inflater_take(inflater, NULL, offset - inflater->produced, name, error) &&
                    inflater_take(inflater, bytes, size, name, error) &&
                    (!is_last || inflater_check_end(inflater, name, error));
    if (!ok || is_last)
        inflater_stop(inflater);
    return ok;
}

static void free_inflater(void *state)
{
    Inflater *inflater = state;
    inflater_stop(inflater);
    source_release(inflater->container);
    memory_free(inflater);
}

Source *stored_open(Source *container, const Stored *stored, const char *name)
{
    static const SourceType type = {read_inflated, free_inflater};
    if (stored->codec == CODEC_NONE)
        return source_slice(container, stored->offset, stored->size, name);
    Inflater *inflater = memory_alloc(sizeof *inflater);
    *inflater = (Inflater){.container = source_retain(container), .stored = *stored};
    Source *source = source_new(&type, inflater, stored->size, name);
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
        ok = read_inflated(content, 0, NULL, 0, error);
    source_release(content);
    return ok;
}
