#include "core/feed/table.h"

#include <string.h>
#include <zstd.h>

#include "core/base/memory.h"
#include "core/feed/blocks.h"
#include "core/patch/script.h"

static bool unpack(Cursor *cursor, const char *magic, unsigned format, Buffer *body, Error *error)
{
    const uint8_t *start = cursor_bytes(cursor, strlen(magic));
    const unsigned found = (unsigned)cursor_le(cursor, 1);
    if (cursor->overrun || memcmp(start, magic, strlen(magic)) != 0)
        return error_format(error, "does not begin with \"%s\"", magic);
    if (found != format)
        return error_format(error, "has format %u, and this program reads format %u; update it",
                            found, format);
    const uint8_t *frame = cursor->bytes + cursor->at;
    const size_t stored_size = cursor->size - cursor->at;
    const unsigned long long size = ZSTD_getFrameContentSize(frame, stored_size);
    if (size == ZSTD_CONTENTSIZE_ERROR || size == ZSTD_CONTENTSIZE_UNKNOWN)
        return error_format(error, "damaged: it does not state its size");
    if (size > MIB(TABLE_MOST_MIB))
        return error_format(error, "unpacks to more than the limit of %d MB", TABLE_MOST_MIB);
    return block_unpack(frame, stored_size, buffer_extend(body, (size_t)size), (size_t)size, error);
}

bool table_unpack(Source *object, const char *magic, unsigned format, Buffer *body, Error *error)
{
    if (object->size > MIB(TABLE_MOST_MIB))
        return error_format(error, "is larger than the limit of %d MB", TABLE_MOST_MIB);
    Buffer packed = {0};
    const bool ok =
        source_append(object, 0, (size_t)object->size, &packed, error) &&
        unpack(&(Cursor){.bytes = packed.bytes, .size = packed.size}, magic, format, body, error);
    buffer_free(&packed);
    return ok;
}

static bool refuse_short(Error *error)
{
    return error_format(error, "damaged: it ends too early");
}

bool table_read_count(Cursor *cursor, size_t most, const char *items, size_t *count, Error *error)
{
    const uint64_t stated = cursor_varint(cursor);
    if (stated > most)
        return error_format(error, "has more %s than the limit allows", items);
    if (cursor->overrun || stated > cursor->size - cursor->at)
        return refuse_short(error);
    *count = (size_t)stated;
    return true;
}

bool table_read_path(Cursor *cursor, const char *previous, const char **path, Error *error)
{
    *path = cursor_text(cursor);
    if (cursor->overrun)
        return refuse_short(error);
    const char *fault = script_path_fault(*path);
    if (!fault && strcmp(previous, *path) >= 0)
        fault = "is out of order, or named twice";
    return !fault || error_format(error, "the path \"%.200s\" %s", *path, fault);
}

bool table_check_end(const Cursor *cursor, Error *error)
{
    if (cursor->overrun)
        return refuse_short(error);
    return cursor->at == cursor->size || error_format(error, "damaged: bytes follow its end");
}
