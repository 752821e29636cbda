/* A gzip file is taken for one member that runs to its end; any other fails to open later. */
#include <string.h>

#include "core/base/arithmetic.h"
#include "core/split/splitters.h"

enum {
    FIXED_HEADER_BYTES = 10,
    LONGEST_HEADER_BYTES = 8192,
    TRAILER_BYTES = 8,
    HAS_HEADER_CRC = 2,
    HAS_EXTRA = 4,
    HAS_NAME = 8,
    HAS_COMMENT = 16,
};

static void skip_header(Cursor *cursor, uint8_t flags)
{
    cursor_bytes(cursor, FIXED_HEADER_BYTES);
    if (flags & HAS_EXTRA)
        cursor_bytes(cursor, cursor_le(cursor, 2));
    if (flags & HAS_NAME)
        cursor_text(cursor);
    if (flags & HAS_COMMENT)
        cursor_text(cursor);
    if (flags & HAS_HEADER_CRC)
        cursor_bytes(cursor, 2);
}

bool gzip_split(Source *file, const uint8_t *peek, Split *split, Work *work, Error *error)
{
    (void)work;
    if (memcmp(peek, GZIP_SIGNATURE, strlen(GZIP_SIGNATURE)) != 0 ||
        file->size < FIXED_HEADER_BYTES + TRAILER_BYTES)
        return true;
    const uint64_t end = file->size - TRAILER_BYTES;
    uint8_t header[LONGEST_HEADER_BYTES], trailer[TRAILER_BYTES];
    Cursor cursor = {.bytes = header, .size = MIN(end, sizeof header)};
    if (!source_read(file, 0, header, cursor.size, error) ||
        !source_read(file, end, trailer, sizeof trailer, error))
        return false;
    skip_header(&cursor, peek[3]);
    if (cursor.overrun)
        return true;
    const SplitSpan span = {.offset = cursor.at,
                            .stored_size = end - cursor.at,
                            .size = binary_load_le(trailer + 4, 4),
                            .tag = TAG_DEFLATE};
    if (!split_add(split, file, span, error))
        return false;
    frame_mark(&split->frame, split->frame.gaps.items, MARK_GZIP_SUMS, cursor.at);
    return split_end(split, file, error);
}
