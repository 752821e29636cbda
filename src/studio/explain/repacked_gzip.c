#define ZLIB_CONST
#include <string.h>
#include <zlib.h>

#include "core/base/arithmetic.h"
#include "studio/explain/frame.h"
#include "studio/explain/repacked.h"

#define SIGNATURE "\x1f\x8b"
#define CHUNK_BYTES KIB(32)

enum {
    GZIP_ONLY = 16, /* added to zlib's window bits */
    HEADER_BYTES = 10,
    TIME_FIELD = 4, /* and after it the hint of the level */
    SYSTEM_FIELD = 9,
    TRAILER_BYTES = 8, /* the content's CRC and size */
};

/* Hashes the header, but for the packing, and then the content. */
typedef struct {
    z_stream stream;
    gz_header header;
    bool ended;
    Sink digest;
    Work *work;
} Unpacker;

static bool take_header(Unpacker *unpacker, const uint8_t *start, Error *error)
{
    const size_t size = (size_t)(unpacker->stream.next_in - start);
    const uint64_t first = unpacker->stream.total_in - size;
    for (size_t i = 0; i < size; i++)
        if ((first + i < TIME_FIELD || first + i >= SYSTEM_FIELD) &&
            !sink_write(unpacker->digest, start + i, 1, error))
            return false;
    return true;
}

static bool unpack(void *state, const void *bytes, size_t size, Error *error)
{
    Unpacker *unpacker = state;
    z_stream *stream = &unpacker->stream;
    uint8_t content[CHUNK_BYTES];
    stream->next_in = bytes;
    stream->avail_in = (uInt)size;
    /* The trailer comes last, so input is left for as long as there is content to come. */
    while (stream->avail_in > 0) {
        const uint8_t *start = stream->next_in;
        const bool in_header = !unpacker->header.done;
        stream->next_out = content;
        stream->avail_out = sizeof content;
        const int status =
            unpacker->ended ? Z_DATA_ERROR : inflate(stream, in_header ? Z_BLOCK : Z_NO_FLUSH);
        unpacker->ended = status == Z_STREAM_END;
        if (status != Z_OK && !unpacker->ended)
            return frame_not_understood(error);
        if ((in_header && !take_header(unpacker, start, error)) ||
            !sink_write(unpacker->digest, content, sizeof content - stream->avail_out, error) ||
            !work_advance(unpacker->work, 0, 0, error))
            return false;
    }
    return true;
}

static bool digest_unpacked(Source *file, Digest *digest, Work *work, Error *error)
{
    Unpacker unpacker = {.work = work};
    if (inflateInit2(&unpacker.stream, MAX_WBITS + GZIP_ONLY) != Z_OK)
        return error_set(error, "%s: cannot start zlib", file->name);
    inflateGetHeader(&unpacker.stream, &unpacker.header);
    Hasher hasher;
    unpacker.digest = hasher_start(&hasher, DIGEST_SHA256, sink_to_nowhere());
    const bool ok = source_copy(file, (Sink){unpack, &unpacker}, work, error) &&
                    (unpacker.ended || frame_not_understood(error));
    *digest = hasher_finish(&hasher);
    inflateEnd(&unpacker.stream);
    return ok;
}

bool repacked_prove_gzip(Source *const sides[SIDE_COUNT], bool *proved, Work *work, Error *error)
{
    Source *old = sides[SIDE_OLD], *new = sides[SIDE_NEW];
    uint8_t start[sizeof SIGNATURE - 1];
    bool ends_alike = false;
    Digest digests[SIDE_COUNT];
    *proved = false;
    if (MIN(old->size, new->size) < HEADER_BYTES + TRAILER_BYTES)
        return true;
    if (!source_read(old, 0, start, sizeof start, error) ||
        (memcmp(start, SIGNATURE, sizeof start) == 0 &&
         !source_ranges_equal(old, old->size - TRAILER_BYTES, new, new->size - TRAILER_BYTES,
                              TRAILER_BYTES, &ends_alike, work, error)))
        return false;
    for (Side side = 0; ends_alike && side < SIDE_COUNT; side++)
        if (!digest_unpacked(sides[side], &digests[side], work, error))
            return false;
    *proved = ends_alike && digest_equal(&digests[SIDE_OLD], &digests[SIDE_NEW]);
    return true;
}
