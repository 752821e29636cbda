/* A zip keeps its names, attributes, comments, and the extra fields that are not packing. */
#include <string.h>

#include "core/base/arithmetic.h"
#include "core/package/zip.h"
#include "studio/explain/frame.h"

enum {
    EXTRA_PADDING = 0x0000,
    EXTRA_NTFS_TIMES = 0x000a,
    EXTRA_UNIX_TIMES = 0x5455,
    EXTRA_ALIGNMENT = 0xd935,

    LATEST_VERSION = 63, /* unzippers skip a member that needs a later one */

    WORD_BYTES = 4,
    /* What precedes the directory's size and offset. */
    END_KEPT_BYTES = 12,
    END64_KEPT_BYTES = 40,
};

static bool is_packing(uint16_t tag, ZipText data)
{
    return tag == ZIP_EXTRA_ZIP64 || tag == EXTRA_NTFS_TIMES || tag == EXTRA_UNIX_TIMES ||
           tag == EXTRA_ALIGNMENT ||
           (tag == EXTRA_PADDING && frame_is_padding(data.bytes, data.size));
}

static void keep_extras(Frame *frame, ZipText extra)
{
    Cursor fields = {.bytes = extra.bytes, .size = extra.size};
    Buffer kept = {0};
    uint16_t tag = 0;
    ZipText data;
    size_t start = 0;
    for (; zip_next_extra(&fields, &tag, &data); start = fields.at)
        if (!is_packing(tag, data))
            buffer_append(&kept, extra.bytes + start, fields.at - start);
    if (!frame_is_padding(extra.bytes + start, extra.size - start))
        buffer_append(&kept, extra.bytes + start, extra.size - start);
    frame_keep(frame, buffer_text(&kept), kept.size);
    buffer_free(&kept);
}

static bool is_ascii(ZipText text)
{
    for (size_t i = 0; i < text.size; i++)
        if (text.bytes[i] > INT8_MAX)
            return false;
    return true;
}

static void keep_header(Frame *frame, const ZipHeader *header)
{
    const bool reads_alike = is_ascii(header->name) && is_ascii(header->comment);
    const unsigned packing =
        ZIP_FLAGS_LEVEL | ZIP_FLAG_DESCRIPTOR | (reads_alike ? ZIP_FLAG_UTF8 : 0);
    frame_keep_number(frame, header->flags & ~packing);
    frame_keep_number(frame, MAX(header->needed_version & UINT8_MAX, LATEST_VERSION));
    frame_keep_number(frame, header->made_by >> 8);
    frame_keep_number(frame, header->attributes);
    frame_keep_number(frame, header->internal_attributes);
    frame_keep(frame, header->name.bytes, header->name.size);
    frame_keep(frame, header->comment.bytes, header->comment.size);
    keep_extras(frame, header->extra);
}

/* A reader that streams goes by the local header, or by the descriptor that it announces. */
static bool states_the_same(const ZipHeader *local, const ZipHeader *central)
{
    const bool may_be_zero = local->flags & ZIP_FLAG_DESCRIPTOR;
    const uint64_t pairs[][2] = {{local->stored_size, central->stored_size},
                                 {local->size, central->size}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (pairs[i][0] != pairs[i][1] && pairs[i][0] != UINT32_MAX &&
            !(may_be_zero && pairs[i][0] == 0))
            return false;
    return local->crc == central->crc || (may_be_zero && local->crc == 0);
}

/* It has a signature or none, and sizes of four bytes or eight. The longest that fits counts. */
static bool account_descriptor(Frame *frame, uint64_t start, const ZipHeader *central, Error *error)
{
    uint8_t bytes[2 * (WORD_BYTES + sizeof(uint64_t))];
    const size_t size = (size_t)MIN(sizeof bytes, frame->file->size - start);
    if (!source_read(frame->file, start, bytes, size, error))
        return false;
    for (size_t width = sizeof(uint64_t); width >= WORD_BYTES; width /= 2) {
        Cursor cursor = {.bytes = bytes, .size = size};
        if (cursor_le(&cursor, WORD_BYTES) != ZIP_SPLIT_SIGNATURE)
            cursor.at = 0;
        if (cursor_le(&cursor, WORD_BYTES) == central->crc &&
            cursor_le(&cursor, width) == central->stored_size &&
            cursor_le(&cursor, width) == central->size && !cursor.overrun) {
            frame_account(frame, start, cursor.at);
            return true;
        }
    }
    return frame_not_understood(error);
}

static bool read_member(Frame *frame, const Member *member, Error *error)
{
    Buffer central_bytes = {0}, local_bytes = {0};
    ZipHeader central, local;
    bool ok = zip_read_central(frame->file, member->record, &central_bytes, &central, error) &&
              zip_read_local(frame->file, member->start, &local_bytes, &local, error) &&
              (states_the_same(&local, &central) || frame_not_understood(error));
    if (ok) {
        const uint64_t end = member->stored.offset + member->stored.stored_size;
        frame_account(frame, member->record, central_bytes.size);
        frame_account(frame, member->start, end - member->start);
        frame_keep_number(frame, central.crc);
        keep_header(frame, &central);
        keep_header(frame, &local);
        ok =
            !(local.flags & ZIP_FLAG_DESCRIPTOR) || account_descriptor(frame, end, &central, error);
    }
    buffer_free(&central_bytes);
    buffer_free(&local_bytes);
    return ok && work_advance(frame->work, 0, 0, error);
}

static bool read_end(Frame *frame, Error *error)
{
    ZipEnd end;
    if (!zip_read_end(frame->file, &end, error))
        return false;
    const uint64_t start = end.directory + end.directory_size;
    const size_t size = ZIP_END_BYTES + (end.is_zip64 ? ZIP_END64_BYTES + ZIP_LOCATOR_BYTES : 0);
    frame_account(frame, start, size);
    return (end.comment == start + size || frame_not_understood(error)) &&
           frame_keep_part(frame, start, end.is_zip64 ? END64_KEPT_BYTES : END_KEPT_BYTES, error) &&
           frame_keep_part(frame, end.comment, end.comment_size, error);
}

bool frame_read_zip(Frame *frame, Error *error)
{
    const Package *package = frame->package;
    for (size_t i = 0; i < package->members.count; i++)
        if (!read_member(frame, frame_member(frame, i), error))
            return false;
    return (!package->root.name || read_member(frame, &package->root, error)) &&
           read_end(frame, error);
}
