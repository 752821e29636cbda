#include "studio/formats/unreal_index.h"

#include <string.h>

#include "core/base/arithmetic.h"
#include "core/base/binary.h"
#include "core/io/buffered.h"
#include "studio/formats/encoding.h"

#define MAGIC 0x5a6f12e1
#define NO_LOCATION 0x80000000

enum {
    OLDEST_VERSION = 8,
    SPLIT_INDEX_VERSION = 10,
    NEWEST_VERSION = 11,
    HASH_BYTES = 20,
    KEY_ID_BYTES = 16,
    PLAIN_FOOTER_BYTES = 44, /* from the magic to the hash */
    LONGEST_FOOTER_BYTES =
        KEY_ID_BYTES + 1 + PLAIN_FOOTER_BYTES + 1 + UNREAL_METHODS * UNREAL_METHOD_BYTES,
    /* In the first word of a packed entry. */
    PACKED_BLOCK_SIZE_FOLLOWS = 0x3f,
    PACKED_SHORT_OFFSET_BIT = 31
};

/* What follows the hash. */
typedef struct {
    uint8_t frozen_bytes, methods;
} FooterShape;

typedef struct {
    Source *file;
    const PackageReading *reading;
    const UnrealFooter *footer;
    UnrealVisitor visitor;
    Buffer index, path;
    Cursor packed;         /* the packed entries of a split index */
    ARRAY(uint64_t) loose; /* the offsets of its other entries */
} IndexReader;

static void parse_footer(Cursor cursor, FooterShape shape, UnrealFooter *footer)
{
    *footer = (UnrealFooter){.is_encrypted = cursor_le(&cursor, 1) != 0};
    cursor_le(&cursor, 4);
    footer->version = (uint32_t)cursor_le(&cursor, 4);
    footer->index_offset = cursor_le(&cursor, 8);
    footer->index_size = cursor_le(&cursor, 8);
    cursor_bytes(&cursor, HASH_BYTES);
    footer->is_frozen = shape.frozen_bytes > 0 && cursor_le(&cursor, 1) != 0;
    footer->method_count = shape.methods;
    for (size_t i = 0; i < shape.methods; i++)
        memcpy(footer->methods[i], cursor_bytes(&cursor, UNREAL_METHOD_BYTES), UNREAL_METHOD_BYTES);
}

bool unreal_footer_find(Source *file, UnrealFooter *footer, bool *found, Error *error)
{
    static const FooterShape shapes[] = {{0, UNREAL_METHODS}, {1, UNREAL_METHODS}, {0, 4}, {0, 0}};
    uint8_t tail[LONGEST_FOOTER_BYTES];
    const size_t size = (size_t)MIN(file->size, sizeof tail);
    *found = false;
    if (!source_read(file, file->size - size, tail, size, error))
        return false;
    for (size_t i = 0; !*found && i < COUNT_OF(shapes); i++) {
        const size_t from_flag = 1 + (size_t)PLAIN_FOOTER_BYTES + shapes[i].frozen_bytes +
                                 (size_t)shapes[i].methods * UNREAL_METHOD_BYTES;
        *found = from_flag <= size && binary_load_le(tail + size - from_flag + 1, 4) == MAGIC;
        if (*found)
            parse_footer((Cursor){.bytes = tail + size - from_flag, .size = from_flag}, shapes[i],
                         footer);
    }
    return true;
}

bool unreal_footer_read(Source *file, UnrealFooter *footer, Error *error)
{
    bool found = false;
    if (!unreal_footer_find(file, footer, &found, error))
        return false;
    if (!found)
        return error_format(error, "damaged: it has no footer");
    if (footer->version < OLDEST_VERSION || footer->version > NEWEST_VERSION)
        return error_format(error, "Unreal pak version %u is not supported", footer->version);
    if (footer->is_encrypted)
        return error_format(error, "its index is encrypted");
    return !footer->is_frozen || error_format(error, "a frozen index is not supported");
}

bool unreal_record_read(Source *file, const UnrealFooter *footer, uint64_t position,
                        UnrealRecord *record, Error *error)
{
    uint8_t bytes[3 * 8 + 4 + HASH_BYTES + 4];
    const size_t method_bytes = footer->method_count < UNREAL_METHODS ? 1 : 4;
    Cursor cursor = {.bytes = bytes, .size = sizeof bytes - (4 - method_bytes)};
    if (!source_read(file, position, bytes, cursor.size, error))
        return false;
    *record = (UnrealRecord){.offset = cursor_le(&cursor, 8)};
    record->stored_size = cursor_le(&cursor, 8);
    record->content_size = cursor_le(&cursor, 8);
    record->method = (uint32_t)cursor_le(&cursor, method_bytes);
    cursor_bytes(&cursor, HASH_BYTES);
    if (record->method != 0)
        record->block_count = (uint32_t)cursor_le(&cursor, 4);
    record->blocks_at = cursor.at;
    const uint64_t flags_at = cursor.at + (uint64_t)record->block_count * UNREAL_BLOCK_RANGE_BYTES;
    record->size = flags_at + 1 + 4; /* the size of a block's content is last */
    return source_read(file, position + flags_at, &record->flags, 1, error);
}

static bool damaged(Error *error)
{
    return error_format(error, "damaged: its index is not understood");
}

/* Its count includes a final NUL, and is negative for UTF-16. */
static bool append_string(Cursor *cursor, Buffer *out)
{
    const int64_t count = (int32_t)cursor_le(cursor, 4);
    const size_t unit = count < 0 ? 2 : 1, size = unit * (size_t)(count < 0 ? -count : count);
    const uint8_t *text = cursor_bytes(cursor, size);
    if (cursor->overrun || size == 0)
        return !cursor->overrun;
    if (unit == 1)
        buffer_append(out, text, size - unit);
    else if (!encoding_decode("UTF-16LE", text, size - unit, out))
        return false;
    return strlen(buffer_text(out)) == out->size;
}

static bool load(const IndexReader *reader, uint64_t offset, uint64_t size, Buffer *out,
                 Cursor *cursor, Error *error)
{
    const bool ok = package_check_frame_size(reader->reading, size, error) &&
                    source_append(reader->file, offset, (size_t)size, out, error);
    *cursor = (Cursor){.bytes = out->bytes, .size = out->size};
    return ok;
}

/* Reads the record at the cursor of the index. A deleted one has the offset UINT64_MAX. */
static bool take_record(const IndexReader *reader, Cursor *cursor, uint64_t *offset, Error *error)
{
    UnrealRecord record;
    if (!unreal_record_read(reader->file, reader->footer, reader->footer->index_offset + cursor->at,
                            &record, error))
        return false;
    *offset = record.flags & UNREAL_DELETED ? UINT64_MAX : record.offset;
    return cursor_bytes(cursor, record.size) || damaged(error);
}

static bool visit(const IndexReader *reader, uint64_t offset, Error *error)
{
    const char *path = buffer_text(&reader->path);
    return offset == UINT64_MAX ||
           reader->visitor.visit(reader->visitor.context, path + (*path == '/'), offset, error);
}

static bool visit_whole_index(IndexReader *reader, Cursor *cursor, uint64_t count, Error *error)
{
    bool ok = true;
    for (uint64_t i = 0, offset = 0; ok && i < count; i++) {
        buffer_truncate(&reader->path, 0);
        ok = (append_string(cursor, &reader->path) || damaged(error)) &&
             take_record(reader, cursor, &offset, error) && visit(reader, offset, error);
    }
    return ok;
}

/* A location is a position among the packed entries or, counted down from -1, a loose one. */
static bool locate(const IndexReader *reader, uint32_t location, uint64_t *offset)
{
    *offset = UINT64_MAX;
    if (location == NO_LOCATION || location == NO_LOCATION - 1)
        return true;
    if (location > NO_LOCATION) {
        if (~location < reader->loose.count)
            *offset = reader->loose.items[~location];
        return ~location < reader->loose.count;
    }
    Cursor entry = reader->packed;
    cursor_bytes(&entry, location);
    const uint64_t bits = cursor_le(&entry, 4);
    if ((bits & PACKED_BLOCK_SIZE_FOLLOWS) == PACKED_BLOCK_SIZE_FOLLOWS)
        cursor_le(&entry, 4);
    *offset = cursor_le(&entry, bits >> PACKED_SHORT_OFFSET_BIT ? 4 : 8);
    return !entry.overrun;
}

static bool visit_folder(IndexReader *reader, Cursor *cursor, Error *error)
{
    buffer_truncate(&reader->path, 0);
    bool ok = (append_string(cursor, &reader->path) &&
               reader->path.size <= reader->reading->limits.name_bytes) ||
              damaged(error);
    const size_t folder_size = reader->path.size;
    const uint64_t count = cursor_le(cursor, 4);
    for (uint64_t i = 0, offset = 0; ok && i < count; i++) {
        buffer_truncate(&reader->path, folder_size);
        ok = ((append_string(cursor, &reader->path) &&
               locate(reader, (uint32_t)cursor_le(cursor, 4), &offset) && !cursor->overrun) ||
              damaged(error)) &&
             visit(reader, offset, error);
    }
    return ok;
}

static bool visit_folders(IndexReader *reader, uint64_t offset, uint64_t size, Error *error)
{
    Buffer bytes = {0};
    Cursor cursor = {0};
    bool ok = load(reader, offset, size, &bytes, &cursor, error);
    const uint64_t count = cursor_le(&cursor, 4);
    for (uint64_t i = 0; ok && i < count; i++)
        ok = visit_folder(reader, &cursor, error);
    buffer_free(&bytes);
    return ok && (!cursor.overrun || damaged(error));
}

/* The entries come first, without names; those are in an index of folders further on. */
static bool visit_split_index(IndexReader *reader, Cursor *cursor, Error *error)
{
    cursor_le(cursor, 8); /* the seed of the paths' hashes */
    if (cursor_le(cursor, 4) != 0)
        cursor_bytes(cursor, 8 + 8 + HASH_BYTES);
    if (cursor_le(cursor, 4) == 0)
        return cursor->overrun ? damaged(error) : error_format(error, "its index has no names");
    const uint64_t folders_offset = cursor_le(cursor, 8), folders_size = cursor_le(cursor, 8);
    cursor_bytes(cursor, HASH_BYTES);
    const size_t packed_size = cursor_le(cursor, 4);
    reader->packed = (Cursor){.bytes = cursor_bytes(cursor, packed_size), .size = packed_size};
    const uint64_t loose_count = cursor_le(cursor, 4);
    bool ok = !cursor->overrun || damaged(error);
    for (uint64_t i = 0, offset = 0; ok && i < loose_count; i++) {
        ok = take_record(reader, cursor, &offset, error);
        array_push(&reader->loose, offset);
    }
    return ok && visit_folders(reader, folders_offset, folders_size, error);
}

bool unreal_index_visit(Source *file, const PackageReading *reading, const UnrealFooter *footer,
                        UnrealVisitor visitor, Error *error)
{
    IndexReader reader = {
        .file = window_open(file), .reading = reading, .footer = footer, .visitor = visitor};
    Cursor cursor = {0};
    bool ok =
        load(&reader, footer->index_offset, footer->index_size, &reader.index, &cursor, error) &&
        (append_string(&cursor, &reader.path) || damaged(error)); /* the mount point */
    const uint64_t count = cursor_le(&cursor, 4);
    ok = ok && (!cursor.overrun || damaged(error)) &&
         (footer->version < SPLIT_INDEX_VERSION ? visit_whole_index(&reader, &cursor, count, error)
                                                : visit_split_index(&reader, &cursor, error));
    source_release(reader.file);
    buffer_free(&reader.index);
    buffer_free(&reader.path);
    array_free(&reader.loose);
    return ok;
}
