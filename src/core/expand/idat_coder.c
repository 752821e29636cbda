/* A run of a PNG's IDAT chunks, whose content is the filtered rows of pixels. */
#include <string.h>
#include <zlib.h>

#include "core/base/arithmetic.h"
#include "core/base/binary.h"
#include "core/base/memory.h"
#include "core/expand/span_coder.h"
#include "core/expand/tee.h"
#include "core/io/codec.h"
#include "core/io/scratch.h"

enum {
    CHUNK_HEAD_BYTES = 8, /* length and type */
    CHUNK_EXTRA_BYTES = 12,
    ZLIB_HEADER_BYTES = 2,
    ADLER_BYTES = 4,
    ADLER_OF_NOTHING = 1,
    LARGEST_WINDOW_CODE = 7, /* in the high half of a zlib header's first byte */
};

typedef struct {
    Source *chunks;
    Buffer *sizes; /* gets those of all chunks but the last */
} Unchunking;

typedef struct {
    const SpanCoder *coder; /* of raw deflate */
    Source *content;
    PackedSettings settings;
    Buffer corrections; /* borrowed */
    const uint8_t *header;
    Work *work;
} Compression;

typedef struct {
    Sink next;
    uint32_t adler;
} AdlerCounter;

static bool write_to_adler(void *state, const void *bytes, size_t size, Error *error)
{
    AdlerCounter *counter = state;
    counter->adler = (uint32_t)adler32_z(counter->adler, bytes, size);
    return sink_write(counter->next, bytes, size, error);
}

/* Copies a chunk's data, and gives the CRC that the chunk should have. */
static bool copy_data(Source *from, uint64_t offset, uint64_t size, Sink sink, uint32_t *crc,
                      Error *error)
{
    CrcCounter counter;
    const Sink counted = crc_start(&counter, sink);
    counter.crc = (uint32_t)crc32_z(0, (const uint8_t *)"IDAT", 4);
    const bool ok = source_copy_range(from, offset, size, counted, NULL, error);
    *crc = counter.crc;
    return ok;
}

static bool write_unchunked(void *context, Sink sink, Error *error)
{
    const Unchunking *unchunking = context;
    Source *chunks = unchunking->chunks;
    for (uint64_t at = 0; at < chunks->size;) {
        uint8_t field[4];
        uint32_t crc = 0;
        if (!source_read(chunks, at, field, sizeof field, error))
            return false;
        const uint64_t size = binary_load_be(field, 4), data = at + CHUNK_HEAD_BYTES;
        if (!copy_data(chunks, data, size, sink, &crc, error) ||
            !source_read(chunks, data + size, field, sizeof field, error))
            return false;
        at += size + CHUNK_EXTRA_BYTES;
        if (at < chunks->size)
            binary_append_varint(unchunking->sizes, size);
        if (crc != binary_load_be(field, 4) || unchunking->sizes->size > DETAIL_LIMIT_BYTES)
            return error_format(error, "%s: its chunks are damaged or too many", chunks->name);
    }
    return true;
}

/* Takes the zlib stream apart, and fills the empty `detail`. The caller releases `*deflated`. */
static bool unchunk(Source *chunks, Buffer *detail, Source **deflated, uint32_t *adler, Work *work,
                    Error *error)
{
    buffer_extend(detail, ZLIB_HEADER_BYTES);
    Source *zlib = NULL;
    if (!scratch_spool(chunks->name, write_unchunked, &(Unchunking){chunks, detail}, &zlib, work,
                       error))
        return false;
    uint8_t trailer[ADLER_BYTES];
    bool ok = source_read(zlib, 0, detail->bytes, ZLIB_HEADER_BYTES, error);
    if (ok && (zlib->size < ZLIB_HEADER_BYTES + ADLER_BYTES ||
               detail->bytes[0] >> 4 > LARGEST_WINDOW_CODE))
        ok = error_format(error, "%s: its pixels are no zlib stream", chunks->name);
    ok = ok && source_read(zlib, zlib->size - ADLER_BYTES, trailer, sizeof trailer, error);
    if (ok) {
        *adler = (uint32_t)binary_load_be(trailer, 4);
        *deflated = source_slice(zlib, ZLIB_HEADER_BYTES,
                                 zlib->size - ZLIB_HEADER_BYTES - ADLER_BYTES, chunks->name);
    }
    source_release(zlib);
    return ok;
}

static bool decode(Source *stored, uint64_t size, Sink sink, Buffer *detail, Work *work,
                   Error *error)
{
    Source *deflated = NULL;
    uint32_t claimed = 0;
    AdlerCounter counter = {sink, ADLER_OF_NOTHING};
    const bool ok =
        unchunk(stored, detail, &deflated, &claimed, work, error) &&
        deflate_coder.decode(deflated, size, (Sink){write_to_adler, &counter}, NULL, work, error) &&
        (counter.adler == claimed || error_format(error, "%s: damaged pixels", stored->name));
    source_release(deflated);
    return ok;
}

static bool find_settings(Source *content, Source *stored, PackedSettings *settings, bool *found,
                          Work *work, Error *error)
{
    Source *deflated = NULL;
    Buffer detail = {0};
    uint32_t adler = 0;
    const bool ok = unchunk(stored, &detail, &deflated, &adler, work, error) &&
                    deflate_search(content, deflated, detail.bytes, settings, found, work, error);
    source_release(deflated);
    buffer_free(&detail);
    return ok;
}

static bool write_zlib(void *context, Sink sink, Error *error)
{
    const Compression *compression = context;
    AdlerCounter counter = {sink_to_nowhere(), ADLER_OF_NOTHING};
    Source *content = tee_open(compression->content, (Sink){write_to_adler, &counter});
    const bool ok =
        sink_write(sink, compression->header, ZLIB_HEADER_BYTES, error) &&
        compression->coder->encode(content, compression->settings, &compression->corrections, sink,
                                   compression->work, error);
    source_release(content);
    uint8_t trailer[ADLER_BYTES];
    binary_store_be(trailer, 4, counter.adler);
    return ok && sink_write(sink, trailer, sizeof trailer, error);
}

static bool write_chunk(Source *zlib, uint64_t offset, uint32_t size, Sink sink, Error *error)
{
    uint8_t head[CHUNK_HEAD_BYTES] = {0, 0, 0, 0, 'I', 'D', 'A', 'T'}, tail[4];
    uint32_t crc = 0;
    binary_store_be(head, 4, size);
    if (!sink_write(sink, head, sizeof head, error) ||
        !copy_data(zlib, offset, size, sink, &crc, error))
        return false;
    binary_store_be(tail, 4, crc);
    return sink_write(sink, tail, sizeof tail, error);
}

static bool write_chunks(Compression *compression, Cursor sizes, Sink sink, Error *error)
{
    Source *zlib = NULL;
    bool ok = scratch_spool(compression->content->name, write_zlib, compression, &zlib,
                            compression->work, error);
    bool last = false;
    /* Chunks are cut short rather than refused, so that the file's check names the compressor. */
    for (uint64_t at = 0; ok && !last;) {
        last = sizes.at == sizes.size;
        const uint64_t wanted = last ? UINT32_MAX : cursor_varint(&sizes);
        const uint64_t size = MIN(wanted, zlib->size - at);
        ok = sizes.overrun ? expansion_damaged(error)
                           : write_chunk(zlib, at, (uint32_t)size, sink, error);
        at += size;
    }
    source_release(zlib);
    return ok;
}

static bool encode(Source *content, PackedSettings settings, const Buffer *detail, Sink sink,
                   Work *work, Error *error)
{
    Cursor sizes = {.bytes = detail->bytes, .size = detail->size};
    Compression compression = {.coder = &deflate_coder,
                               .content = content,
                               .settings = settings,
                               .header = cursor_bytes(&sizes, ZLIB_HEADER_BYTES),
                               .work = work};
    return sizes.overrun ? expansion_damaged(error)
                         : write_chunks(&compression, sizes, sink, error);
}

const SpanCoder idat_coder = {
    .decode = decode, .find_settings = find_settings, .encode = encode, .has_detail = true};

/*
 * A chunk's size is a varint, which never starts with these two bytes, and they end the list of
 * sizes if corrections follow. So without corrections the detail is the same as a base's.
 */
static const uint8_t end_of_sizes[] = {0x80, 0};

static bool describe(Source *content, Source *stored, PackedSettings *settings, Buffer *detail,
                     bool *found, Work *work, Error *error)
{
    Source *deflated = NULL;
    uint32_t adler = 0;
    buffer_truncate(detail, 0);
    if (!unchunk(stored, detail, &deflated, &adler, work, error))
        return false;
    const uint8_t header[ZLIB_HEADER_BYTES] = {detail->bytes[0], detail->bytes[1]};
    const size_t plain_size = detail->size;
    buffer_append(detail, end_of_sizes, sizeof end_of_sizes);
    const bool ok =
        deflate_describe(content, deflated, header, settings, detail, found, work, error);
    if (detail->size == plain_size + sizeof end_of_sizes)
        buffer_truncate(detail, plain_size);
    source_release(deflated);
    return ok;
}

static bool encode_predicted(Source *content, PackedSettings settings, const Buffer *detail,
                             Sink sink, Work *work, Error *error)
{
    Cursor sizes = {.bytes = detail->bytes, .size = detail->size};
    Compression compression = {.coder = &predicted_deflate_coder,
                               .content = content,
                               .settings = settings,
                               .header = cursor_bytes(&sizes, ZLIB_HEADER_BYTES),
                               .work = work};
    if (sizes.overrun)
        return expansion_damaged(error);
    for (Cursor rest = sizes; !rest.overrun && rest.size - rest.at >= sizeof end_of_sizes;
         cursor_varint(&rest)) {
        if (memcmp(rest.bytes + rest.at, end_of_sizes, sizeof end_of_sizes) == 0) {
            const size_t start = rest.at + sizeof end_of_sizes;
            compression.corrections =
                (Buffer){.bytes = detail->bytes + start, .size = detail->size - start};
            sizes.size = rest.at;
            break;
        }
    }
    return write_chunks(&compression, sizes, sink, error);
}

const SpanCoder predicted_idat_coder = {
    .decode = decode, .describe = describe, .encode = encode_predicted, .has_detail = true};
