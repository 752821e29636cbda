/*
 * Deflate64, through libunarr. That reads only whole archives, from a path or from memory, so it is
 * shown a zip of one member in a mapping. Only the pages around its position are ever filled.
 */
#include <string.h>
#include <sys/mman.h>
#include <unarr.h>

#include "core/base/arithmetic.h"
#include "studio/formats/zip_dialect.h"

/* Far more input than one step's output takes, and a multiple of any page size. */
#define MARGIN_BYTES KIB(256)

enum {
    /* With room before the end record, where libunarr looks for a zip64 locator. */
    FRAME_BYTES = 256,
    WIDE_SIZES_BYTES = 16,
    SHARED_NAME_BYTES = 1,
    SHARED_EXTRA_BYTES = ZIP_EXTRA_HEADER_BYTES + WIDE_SIZES_BYTES,
    DIRECTORY_BYTES = ZIP_CENTRAL_BYTES + SHARED_NAME_BYTES + SHARED_EXTRA_BYTES,
};

typedef struct {
    uint8_t *zip;
    size_t zip_size;
    size_t released, filled; /* the bytes between these are in memory */
    uint64_t left;           /* of the content */
    ar_stream *stream;
    ar_archive *archive;
} Deflate64;

static void append_zeros(Buffer *out, size_t count)
{
    memset(buffer_extend(out, count), 0, count);
}

/* The fields that both headers have. `gap` goes between those of fixed size and the name. */
static void append_shared(Buffer *out, const Stored *stored, const Buffer *gap)
{
    append_zeros(out, 4); /* the version needed, and flags */
    binary_append_le(out, 2, ZIP_METHOD_DEFLATE64);
    append_zeros(out, 4); /* the time */
    binary_append_le(out, 4, stored->crc);
    binary_append_le(out, 8, UINT64_MAX); /* both sizes are in the zip64 field */
    binary_append_le(out, 2, SHARED_NAME_BYTES);
    binary_append_le(out, 2, SHARED_EXTRA_BYTES);
    buffer_append(out, gap->bytes, gap->size);
    buffer_append_byte(out, 'm');
    binary_append_le(out, 2, ZIP_EXTRA_ZIP64);
    binary_append_le(out, 2, WIDE_SIZES_BYTES);
    binary_append_le(out, 8, stored->size);
    binary_append_le(out, 8, stored->stored_size);
}

/* The directory comes first, so that no offset depends on the member's size. */
static void write_frame(Deflate64 *decoder, const Stored *stored)
{
    Buffer out = {0}, central_only = {0};
    append_zeros(&central_only, 10); /* the comment's size, a disk number and attributes */
    binary_append_le(&central_only, 4, DIRECTORY_BYTES);
    binary_append_le(&out, 4, ZIP_CENTRAL_SIGNATURE);
    append_zeros(&out, 2); /* who made it */
    append_shared(&out, stored, &central_only);
    binary_append_le(&out, 4, ZIP_LOCAL_SIGNATURE);
    append_shared(&out, stored, &(Buffer){0});
    memcpy(decoder->zip, out.bytes, out.size);
    decoder->filled = out.size;

    buffer_truncate(&out, 0);
    binary_append_le(&out, 4, ZIP_END_SIGNATURE);
    append_zeros(&out, 4);        /* two disk numbers */
    binary_append_le(&out, 2, 1); /* members on this disk */
    binary_append_le(&out, 2, 1); /* and in all */
    binary_append_le(&out, 4, DIRECTORY_BYTES);
    append_zeros(&out, 6); /* the directory's offset, and the comment's size */
    memcpy(decoder->zip + decoder->zip_size - out.size, out.bytes, out.size);
    buffer_free(&out);
    buffer_free(&central_only);
}

static const char *start(void *state, const Stored *stored)
{
    Deflate64 *decoder = state;
    decoder->zip_size = stored->stored_size + FRAME_BYTES;
    void *zip = mmap(NULL, decoder->zip_size, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (zip == MAP_FAILED)
        return "no address space is left to decode it";
    decoder->zip = zip;
    decoder->left = stored->size;
    write_frame(decoder, stored);
    decoder->stream = ar_open_memory(zip, decoder->zip_size);
    decoder->archive = decoder->stream ? ar_open_zip_archive(decoder->stream, false) : NULL;
    return decoder->archive && ar_parse_entry(decoder->archive) ? NULL : "cannot start libunarr";
}

static const char *step(void *state, Flow *flow)
{
    Deflate64 *decoder = state;
    const size_t position = (size_t)ar_tell(decoder->stream);
    if (flow->in_size > 0 && decoder->filled < position + MARGIN_BYTES) {
        memcpy(decoder->zip + decoder->filled, flow->in, flow->in_size);
        decoder->filled += flow->in_size;
        flow_advance(flow, 0, flow->out_size);
        return NULL;
    }
    for (; decoder->released + MARGIN_BYTES <= position; decoder->released += MARGIN_BYTES)
        madvise(decoder->zip + decoder->released, MARGIN_BYTES, MADV_DONTNEED);
    const size_t size = MIN(flow->out_size, decoder->left);
    if (size > 0 && !ar_entry_uncompress(decoder->archive, flow->out, size))
        return size < decoder->left ? UNDECODABLE
                                    : "damaged: its compressed data or its CRC is wrong";
    flow_advance(flow, flow->in_size, flow->out_size - size);
    decoder->left -= size;
    flow->ended = decoder->left == 0;
    return NULL;
}

static void stop(void *state)
{
    Deflate64 *decoder = state;
    if (decoder->archive)
        ar_close_archive(decoder->archive);
    if (decoder->stream)
        ar_close(decoder->stream);
    if (decoder->zip)
        munmap(decoder->zip, decoder->zip_size);
}

const Decompressor deflate64_decoder = {sizeof(Deflate64), start, step, stop};
