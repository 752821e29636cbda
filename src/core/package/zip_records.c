/* Finds and decodes the records of a zip file. */
#include <string.h>

#include "core/base/arithmetic.h"
#include "core/package/zip.h"

/* Where fields lie in their records. The two disk numbers of an end record are read as one. */
enum {
    CENTRAL_OFFSET_FIELD = 42,

    END_DISKS = 4,
    END_MEMBER_COUNT = 10,
    END_DIRECTORY_SIZE = 12,
    END_DIRECTORY = 16,
    END_COMMENT_SIZE = 20,

    END64_DISKS = 16,
    END64_MEMBER_COUNT = 32,
    END64_DIRECTORY_SIZE = 40,
    END64_DIRECTORY = 48,

    LOCATOR_DISK = 4,
    LOCATOR_END64 = 8,
    LOCATOR_DISK_COUNT = 16,
};

static bool damaged_directory(Error *error)
{
    return error_format(error, "damaged: its directory cannot be read");
}

static bool split_archive(Error *error)
{
    return error_format(error, "part of a split archive");
}

/*
 * The last end record in `tail` that at most `most_junk` bytes follow, or NULL. One that ends with
 * the file wins over a later one, which is then in its comment.
 */
static const uint8_t *search_tail(const Buffer *tail, size_t most_junk)
{
    if (tail->size < ZIP_END_BYTES)
        return NULL;
    const uint8_t *at_end = NULL, *before_junk = NULL;
    const uint8_t *end = tail->bytes + tail->size, *stop = end - ZIP_END_BYTES + 1;
    for (const uint8_t *record = tail->bytes;
         (record = memchr(record, 'P', (size_t)(stop - record))) != NULL; record++) {
        if (binary_load_le(record, 4) != ZIP_END_SIGNATURE)
            continue;
        const size_t left = (size_t)(end - record);
        const size_t length = ZIP_END_BYTES + binary_load_le(record + END_COMMENT_SIZE, 2);
        if (length == left)
            at_end = record;
        else if (length < left && left - length <= most_junk)
            before_junk = record;
    }
    return at_end ? at_end : before_junk;
}

bool zip_find_end(Source *source, size_t most_junk, uint64_t *position, Error *error)
{
    const size_t size = MIN(source->size, ZIP_END_BYTES + UINT16_MAX);
    const uint64_t start = source->size - size;
    Buffer tail = {0};
    const bool ok = source_append(source, start, size, &tail, error);
    const uint8_t *record = ok ? search_tail(&tail, most_junk) : NULL;
    *position = record ? start + (size_t)(record - tail.bytes) : UINT64_MAX;
    buffer_free(&tail);
    return ok;
}

/* `*record_position` comes in as that of the end record, and moves to the zip64 one if any. */
static bool read_end64(Source *source, uint64_t *record_position, ZipEnd *end, Error *error)
{
    uint8_t locator[ZIP_LOCATOR_BYTES], record[ZIP_END64_BYTES];
    if (*record_position < sizeof locator + sizeof record)
        return true;
    if (!source_read(source, *record_position - sizeof locator, locator, sizeof locator, error))
        return false;
    if (binary_load_le(locator, 4) != ZIP_LOCATOR_SIGNATURE)
        return true;
    if (binary_load_le(locator + LOCATOR_DISK, 4) != 0 ||
        binary_load_le(locator + LOCATOR_DISK_COUNT, 4) > 1)
        return split_archive(error);
    /* The locator's offset is wrong behind a stub, and needed only if the record is extended. */
    const uint64_t latest = *record_position - sizeof locator - sizeof record;
    const uint64_t places[] = {latest, MIN(binary_load_le(locator + LOCATOR_END64, 8), latest)};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        if (!source_read(source, places[i], record, sizeof record, error))
            return false;
        if (binary_load_le(record, 4) != ZIP_END64_SIGNATURE)
            continue;
        end->member_count = binary_load_le(record + END64_MEMBER_COUNT, 8);
        end->directory_size = binary_load_le(record + END64_DIRECTORY_SIZE, 8);
        end->directory = binary_load_le(record + END64_DIRECTORY, 8);
        end->is_zip64 = true;
        *record_position = places[i];
        return binary_load_le(record + END64_DISKS, 8) == 0 || split_archive(error);
    }
    return damaged_directory(error);
}

bool zip_read_end(Source *source, ZipEnd *end, Error *error)
{
    uint8_t first[4], record[ZIP_END_BYTES];
    uint64_t position = UINT64_MAX;
    if (!source_read(source, 0, first, sizeof first, error))
        return false;
    const bool has_stub = first[0] != 'P' || first[1] != 'K';
    if (!zip_find_end(source, has_stub ? ZIP_JUNK_WITH_STUB : SIZE_MAX, &position, error))
        return false;
    if (position == UINT64_MAX)
        return binary_load_le(first, 4) == ZIP_SPLIT_SIGNATURE
                   ? split_archive(error)
                   : error_format(error, "cut short or damaged: it has no directory");
    if (!source_read(source, position, record, sizeof record, error))
        return false;
    *end = (ZipEnd){.member_count = binary_load_le(record + END_MEMBER_COUNT, 2),
                    .directory_size = binary_load_le(record + END_DIRECTORY_SIZE, 4),
                    .directory = binary_load_le(record + END_DIRECTORY, 4),
                    .comment = position + sizeof record,
                    .comment_size = binary_load_le(record + END_COMMENT_SIZE, 2)};
    if (!read_end64(source, &position, end, error))
        return false;
    if (!end->is_zip64 && binary_load_le(record + END_DISKS, 4) != 0)
        return split_archive(error);
    if (end->directory_size > position || end->directory > position - end->directory_size)
        return damaged_directory(error);
    end->shift = position - end->directory_size - end->directory;
    end->directory += end->shift;
    /* Such as an archive that was cut off just after a zip that it holds. */
    if (end->shift > 0 && binary_load_le(first, 4) == ZIP_LOCAL_SIGNATURE)
        return error_format(error, "damaged: its directory is that of another archive");
    return true;
}

bool zip_next_extra(Cursor *fields, uint16_t *tag, ZipText *data)
{
    *tag = (uint16_t)cursor_le(fields, 2);
    data->size = cursor_le(fields, 2);
    data->bytes = cursor_bytes(fields, data->size);
    return !fields->overrun;
}

/* The fields that both kinds of header have, in the same order. */
static void parse_shared(Cursor *cursor, ZipHeader *header)
{
    header->needed_version = (uint16_t)cursor_le(cursor, 2);
    header->flags = (uint16_t)cursor_le(cursor, 2);
    header->method = (uint16_t)cursor_le(cursor, 2);
    header->time = (uint32_t)cursor_le(cursor, 4);
    header->crc = (uint32_t)cursor_le(cursor, 4);
    header->stored_size = cursor_le(cursor, 4);
    header->size = cursor_le(cursor, 4);
    header->name.size = cursor_le(cursor, 2);
    header->extra.size = cursor_le(cursor, 2);
}

static bool read_fixed_part(Source *source, uint64_t position, size_t size, uint32_t signature,
                            Buffer *raw, Cursor *cursor, Error *error)
{
    buffer_truncate(raw, 0);
    if (position > source->size || size > source->size - position)
        return error_format(error, "damaged: a header lies past the end");
    if (!source_append(source, position, size, raw, error))
        return false;
    *cursor = (Cursor){.bytes = raw->bytes, .size = size};
    return cursor_le(cursor, 4) == signature ||
           error_format(error, "damaged: a header is not where it should be");
}

static bool read_texts(Source *source, uint64_t position, Buffer *raw, ZipHeader *header,
                       Error *error)
{
    const size_t fixed = raw->size;
    const size_t size = header->name.size + header->extra.size + header->comment.size;
    if (size > source->size - position - fixed)
        return error_format(error, "damaged: a header runs past the end");
    if (!source_append(source, position + fixed, size, raw, error))
        return false;
    header->name.bytes = raw->bytes + fixed;
    header->extra.bytes = header->name.bytes + header->name.size;
    header->comment.bytes = header->extra.bytes + header->extra.size;
    return true;
}

/* A zip64 field holds, in this order, just those values that did not fit. */
static bool widen_central(const Buffer *raw, uint64_t position, ZipHeader *header, Error *error)
{
    Cursor fields = {.bytes = header->extra.bytes, .size = header->extra.size};
    uint16_t tag = 0;
    ZipText data;
    do {
        if (!zip_next_extra(&fields, &tag, &data))
            return true;
    } while (tag != ZIP_EXTRA_ZIP64);
    Cursor wide = {.bytes = data.bytes, .size = data.size};
    if (header->size == UINT32_MAX)
        header->size = cursor_le(&wide, 8);
    if (header->stored_size == UINT32_MAX)
        header->stored_size = cursor_le(&wide, 8);
    if (header->local_offset == UINT32_MAX) {
        header->offset_field = position + (size_t)(data.bytes - raw->bytes) + wide.at;
        header->offset_width = 8;
        header->local_offset = cursor_le(&wide, 8);
    }
    if (header->disk == UINT16_MAX)
        header->disk = (uint32_t)cursor_le(&wide, 4);
    return !wide.overrun || damaged_directory(error);
}

bool zip_read_central(Source *source, uint64_t position, Buffer *raw, ZipHeader *header,
                      Error *error)
{
    Cursor cursor;
    if (!read_fixed_part(source, position, ZIP_CENTRAL_BYTES, ZIP_CENTRAL_SIGNATURE, raw, &cursor,
                         error))
        return false;
    *header = (ZipHeader){.offset_field = position + CENTRAL_OFFSET_FIELD, .offset_width = 4};
    header->made_by = (uint16_t)cursor_le(&cursor, 2);
    parse_shared(&cursor, header);
    header->comment.size = cursor_le(&cursor, 2);
    header->disk = (uint32_t)cursor_le(&cursor, 2);
    header->internal_attributes = (uint16_t)cursor_le(&cursor, 2);
    header->attributes = (uint32_t)cursor_le(&cursor, 4);
    header->local_offset = cursor_le(&cursor, 4);
    return read_texts(source, position, raw, header, error) &&
           widen_central(raw, position, header, error) &&
           (header->disk == 0 || split_archive(error));
}

bool zip_read_local(Source *source, uint64_t position, Buffer *raw, ZipHeader *header, Error *error)
{
    Cursor cursor;
    if (!read_fixed_part(source, position, ZIP_LOCAL_BYTES, ZIP_LOCAL_SIGNATURE, raw, &cursor,
                         error))
        return false;
    *header = (ZipHeader){0};
    parse_shared(&cursor, header);
    return read_texts(source, position, raw, header, error);
}
