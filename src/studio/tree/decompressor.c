#include "studio/tree/decompressor.h"

#include <archive.h>
#include <errno.h>
#include <string.h>
#include <zlib.h>

#include "core/base/arithmetic.h"
#include "core/base/array.h"

enum {
    BLOCK_BYTES = 128 * 1024,
    MAGIC_BYTES = 10,
    GZIP_WINDOW = MAX_WBITS + 16
};

typedef enum {
    COMPRESSION_NONE,
    COMPRESSION_GZIP, /* by zlib, since libarchive checks neither its CRC nor its length */
    COMPRESSION_OTHER
} Compression;

struct Decompressor {
    Source *file;
    Work *work;
    uint64_t offset, counted; /* in the file: the next to read, and how far `work` has been told */
    Compression compression;
    z_stream gzip;
    bool within_gzip_member;
    struct archive *other; /* opened at the first read */
    Error *error;          /* of the call under way, for libarchive's callback */
    bool input_failed;
    uint8_t input[BLOCK_BYTES], output[BLOCK_BYTES];
};

static Compression compression_of(const uint8_t magic[MAGIC_BYTES])
{
    if (memcmp(magic, "\x1f\x8b\x08", 3) == 0)
        return COMPRESSION_GZIP;
    const bool bzip2 = memcmp(magic, "BZh", 3) == 0 && memcmp(magic + 4, "1AY&SY", 6) == 0;
    const bool xz = memcmp(magic, "\3757zXZ\0", 6) == 0;
    const bool zstd = memcmp(magic, "\x28\xb5\x2f\xfd", 4) == 0;
    const bool zstd_skippable = magic[0] >> 4 == 5 && memcmp(magic + 1, "\x2a\x4d\x18", 3) == 0;
    return bzip2 || xz || zstd || zstd_skippable ? COMPRESSION_OTHER : COMPRESSION_NONE;
}

bool decompressor_open(Source *file, Decompressor **stream, Work *work, Error *error)
{
    uint8_t magic[MAGIC_BYTES] = {0};
    if (!source_read(file, 0, magic, MIN(file->size, sizeof magic), error))
        return false;
    Decompressor *opened = memory_zeroed(1, sizeof *opened);
    opened->file = file;
    opened->work = work;
    opened->compression = compression_of(magic);
    if (opened->compression == COMPRESSION_GZIP &&
        inflateInit2(&opened->gzip, GZIP_WINDOW) != Z_OK) {
        free(opened);
        return error_system(error, ENOMEM, "%s: cannot read", file->name);
    }
    *stream = opened;
    return true;
}

void decompressor_free(Decompressor *stream)
{
    if (!stream)
        return;
    if (stream->compression == COMPRESSION_GZIP)
        inflateEnd(&stream->gzip);
    archive_read_free(stream->other);
    free(stream);
}

bool decompressor_is_plain(const Decompressor *stream)
{
    return stream->compression == COMPRESSION_NONE;
}

uint64_t decompressor_seek(Decompressor *stream, int64_t offset, int whence)
{
    const uint64_t end = stream->file->size;
    const uint64_t from = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? stream->offset : end;
    const uint64_t distance = offset < 0 ? -(uint64_t)offset : (uint64_t)offset;
    stream->offset = offset < 0 ? from - MIN(distance, from) : from + MIN(distance, end - from);
    return stream->offset;
}

bool decompressor_explain(struct archive *reader, Error *error)
{
    const char *cause = archive_error_string(reader);
    if (archive_errno(reader) == ENOMEM || (cause && strstr(cause, "memory")))
        return error_format(
            error,
            "decoding it takes too much memory (%s); pack it with a window of at most 128 MiB",
            cause ? cause : "");
    if (cause && (strcasestr(cause, "truncated") || strstr(cause, "No progress is possible")))
        return error_format(error, "damaged: it is cut short (%s)", cause);
    if (cause && (strcasestr(cause, "supported") || strstr(cause, "Unknown codec") ||
                  strstr(cause, "Unexpected codec")))
        return error_format(
            error, "it is packed in a way that is not read (%s); pack a 7z with -m0=LZMA2 -mf=off",
            cause);
    return error_format(error, "damaged: %s",
                        cause ? cause : "it is cut short, or has bad headers");
}

static bool read_input(Decompressor *stream, StreamBlock *block, Error *error)
{
    *block = (StreamBlock){stream->input, MIN(stream->file->size - stream->offset, BLOCK_BYTES)};
    if (!source_read(stream->file, stream->offset, stream->input, block->size, error))
        return false;
    stream->offset += block->size;
    /* A 7z is read from its end first, so the offset does not tell how far the work is. */
    const uint64_t used = MIN(block->size, stream->file->size - stream->counted);
    stream->counted += used;
    return work_advance(stream->work, 0, used, error);
}

/* Members may follow each other, and zeros may pad the last. */
static bool inflate_input(Decompressor *stream, Error *error)
{
    z_stream *gzip = &stream->gzip;
    for (; !stream->within_gzip_member && gzip->avail_in > 0 && !*gzip->next_in; gzip->next_in++)
        gzip->avail_in--;
    if (gzip->avail_in == 0)
        return true;
    const int status = inflate(gzip, Z_NO_FLUSH);
    stream->within_gzip_member = status != Z_STREAM_END;
    return status == Z_OK || (status == Z_STREAM_END && inflateReset(gzip) == Z_OK) ||
           error_format(error, "damaged: gzip: %s", gzip->msg ? gzip->msg : zError(status));
}

static bool read_gzip(Decompressor *stream, StreamBlock *block, Error *error)
{
    z_stream *gzip = &stream->gzip;
    gzip->next_out = stream->output;
    gzip->avail_out = BLOCK_BYTES;
    while (gzip->avail_out == BLOCK_BYTES) {
        if (gzip->avail_in == 0) {
            if (!read_input(stream, block, error))
                return false;
            if (block->size == 0)
                return !stream->within_gzip_member ||
                       error_format(error, "damaged: it is cut short");
            gzip->next_in = stream->input;
            gzip->avail_in = (uInt)block->size;
        }
        if (!inflate_input(stream, error))
            return false;
    }
    *block = (StreamBlock){stream->output, BLOCK_BYTES - gzip->avail_out};
    return true;
}

static la_ssize_t supply_input(struct archive *reader, void *context, const void **bytes)
{
    (void)reader;
    Decompressor *stream = context;
    StreamBlock block;
    stream->input_failed = stream->input_failed || !read_input(stream, &block, stream->error);
    if (stream->input_failed)
        return ARCHIVE_FATAL;
    *bytes = block.bytes;
    return (la_ssize_t)block.size;
}

static bool open_other(Decompressor *stream)
{
    struct archive *reader = stream->other = archive_read_new();
    struct archive_entry *entry = NULL;
    return archive_read_support_filter_bzip2(reader) == ARCHIVE_OK &&
           archive_read_support_filter_xz(reader) == ARCHIVE_OK &&
           archive_read_support_filter_zstd(reader) == ARCHIVE_OK &&
           archive_read_support_format_raw(reader) == ARCHIVE_OK &&
           archive_read_open(reader, stream, NULL, supply_input, NULL) == ARCHIVE_OK &&
           archive_read_next_header(reader, &entry) == ARCHIVE_OK;
}

static bool read_other(Decompressor *stream, StreamBlock *block, Error *error)
{
    const void *bytes = NULL;
    size_t size = 0;
    la_int64_t offset = 0;
    stream->error = error;
    const int status = stream->other || open_other(stream)
                           ? archive_read_data_block(stream->other, &bytes, &size, &offset)
                           : ARCHIVE_FATAL;
    *block = (StreamBlock){bytes, status == ARCHIVE_OK ? size : 0};
    return !stream->input_failed && (status == ARCHIVE_OK || status == ARCHIVE_EOF ||
                                     decompressor_explain(stream->other, error));
}

bool decompressor_read(Decompressor *stream, StreamBlock *block, Error *error)
{
    if (stream->compression == COMPRESSION_NONE)
        return read_input(stream, block, error);
    return work_advance(stream->work, 0, 0, error) &&
           (stream->compression == COMPRESSION_GZIP ? read_gzip(stream, block, error)
                                                    : read_other(stream, block, error));
}
