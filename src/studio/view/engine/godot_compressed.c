#include "studio/view/engine/godot_compressed.h"

#include <inttypes.h>
#include <zlib.h>
#include <zstd.h>

#include "core/base/arithmetic.h"
#include "core/base/binary.h"
#include "studio/view/viewer.h"

enum {
    MODE_DEFLATE = 1,
    MODE_ZSTD = 2,
    MOST_BLOCK_MIB = 16 /* the engine's blocks have 4 KiB */
};

static bool decode_block(uint64_t mode, Cursor block, uint8_t *out, size_t size)
{
    if (mode == MODE_ZSTD)
        return ZSTD_decompress(out, size, block.bytes, block.size) == size;
    uLongf made = size;
    return uncompress(out, &made, block.bytes, block.size) == Z_OK && made == size;
}

bool godot_decompress(Buffer *file, Work *work, Error *error)
{
    Cursor rest = {.bytes = file->bytes, .size = file->size};
    cursor_bytes(&rest, 4); /* the signature */
    const uint64_t mode = cursor_le(&rest, 4), block_size = cursor_le(&rest, 4),
                   size = cursor_le(&rest, 4);
    if (rest.overrun || block_size == 0 || block_size > MIB(MOST_BLOCK_MIB))
        return error_format(error, "its header is damaged");
    if (mode != MODE_DEFLATE && mode != MODE_ZSTD)
        return error_format(error, "compression mode %" PRIu64 " is not supported", mode);
    if (size > MIB(SUBJECT_LIMIT_MIB))
        return error_format(error, "it is past the limit of %d MiB", SUBJECT_LIMIT_MIB);
    Cursor sizes = rest;
    cursor_bytes(&rest, 4 * (size / block_size + 1));
    Buffer content = {0};
    bool ok = true;
    while (ok && content.size < size) {
        const size_t part = (size_t)MIN(block_size, size - content.size);
        Cursor block = {.size = cursor_le(&sizes, 4)};
        block.bytes = cursor_bytes(&rest, block.size);
        ok = work_advance(work, 0, 0, error) &&
             ((!rest.overrun && decode_block(mode, block, buffer_extend(&content, part), part)) ||
              error_format(error, "its compressed data cannot be decoded"));
    }
    buffer_free(file);
    *file = content;
    return ok;
}

bool godot_decompress_whole(Cursor packed, uint64_t size, Buffer *content, Error *error)
{
    if (size > MIB(MOST_BLOCK_MIB))
        return error_format(error, "it is past the limit of %d MiB", MOST_BLOCK_MIB);
    return decode_block(MODE_ZSTD, packed, buffer_extend(content, (size_t)size), (size_t)size) ||
           error_format(error, "its compressed data cannot be decoded");
}
