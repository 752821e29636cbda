#include "core/package/member_map.h"

#include <string.h>

#include "core/base/binary.h"
#include "core/io/scratch.h"
#include "core/package/prefixed.h"

enum {
    HEADER_BYTES = LAYOUT_MAGIC_BYTES + 1 + MAP_SIZE_BYTES,
    MAP_LIMIT = 48 * FORMAT_1_MEMBERS /* more for each member than it can take */
};

static bool damaged(const Source *file, Error *error)
{
    return error_format(error, "%s: the layout is damaged, or was made for another package",
                        file->name);
}

/* `*end` is where the Layout of format 1 starts: 0 if there is no map. */
static bool find_map(Source *file, uint64_t *end, Error *error)
{
    uint8_t header[HEADER_BYTES];
    *end = 0;
    if (!source_read(file, 0, header, sizeof header, error))
        return false;
    if (memcmp(header, LAYOUT_MAGIC, LAYOUT_MAGIC_BYTES) != 0 ||
        header[LAYOUT_MAGIC_BYTES] != MAPPED_LAYOUT_VERSION)
        return true;
    const uint64_t size = binary_load_le(header + LAYOUT_MAGIC_BYTES + 1, MAP_SIZE_BYTES);
    *end = HEADER_BYTES + size;
    return (size <= MAP_LIMIT && *end <= file->size) || damaged(file, error);
}

bool member_map_skip(Source *file, Source **layout, Error *error)
{
    uint64_t start = 0;
    if (!find_map(file, &start, error))
        return false;
    *layout = source_slice(file, start, file->size - start, file->name);
    return true;
}

/* Positions count from those of `previous`. */
static bool read_member(Cursor *cursor, const Member *previous, uint64_t file_size, Member *member)
{
    *member = (Member){.name = "", .offset_field = previous->offset_field};
    Stored *stored = &member->stored;
    stored->offset =
        previous->stored.offset + previous->stored.stored_size + (uint64_t)cursor_signed(cursor);
    stored->size = stored->stored_size = cursor_varint(cursor);
    const uint64_t coding = cursor_le(cursor, 1);
    if (coding == MAPPED_DEFLATED) {
        stored->codec = CODEC_DEFLATE;
        stored->size = cursor_varint(cursor);
    }
    member->start = stored->offset;
    member->offset_width = (uint8_t)cursor_le(cursor, 1);
    if (member->offset_width > 0)
        member->offset_field += (uint64_t)cursor_signed(cursor);
    return !cursor->overrun && coding <= MAPPED_DEFLATED && member->offset_width <= 8 &&
           stored->offset <= file_size && stored->stored_size <= file_size - stored->offset;
}

static bool read_members(const Buffer *map, Package *old)
{
    Cursor cursor = {.bytes = map->bytes, .size = map->size};
    const uint64_t count = cursor_varint(&cursor);
    Member previous = {0}, member;
    for (uint64_t i = 0; i < count; i++) {
        if (i == FORMAT_1_MEMBERS || !read_member(&cursor, &previous, old->source->size, &member))
            return false;
        array_push(&old->members, member);
        previous = member;
    }
    return !cursor.overrun && cursor.at == cursor.size;
}

bool member_map_open_base(Source *file, Source *base, Package **old, Work *work, Error *error)
{
    uint64_t end = 0;
    if (!find_map(file, &end, error))
        return false;
    if (end == 0)
        return package_open(base, &format_1_reading, NULL, old, work, error);
    Buffer packed = {0}, map = {0};
    Package *mapped = memory_zeroed(1, sizeof *mapped);
    mapped->reading = &format_1_reading;
    const bool ok = source_append(file, HEADER_BYTES, end - HEADER_BYTES, &packed, error) &&
                    scratch_make_seekable(base, &mapped->source, work, error) &&
                    ((prefixed_decompress(&(Buffer){0}, &packed, MAP_LIMIT, &map) &&
                      read_members(&map, mapped) && package_index_offsets(mapped, error)) ||
                     damaged(file, error));
    buffer_free(&packed);
    buffer_free(&map);
    if (ok)
        *old = mapped;
    else
        package_free(mapped);
    return ok;
}
