/* The frames of Quake's, Godot's, Electron's and Unity's packages. */
#include <string.h>

#include "core/base/arithmetic.h"
#include "core/base/binary.h"
#include "core/package/unity_blocks.h"
#include "studio/explain/frame.h"
#include "studio/formats/asar.h"

enum {
    WORD_BYTES = 4,
    LONG_BYTES = 8,

    PAK_HEADER_BYTES = 12,

    PCK_FORMAT_FIELD = 4,
    PCK_BASE_FIELD = 24, /* the offsets that start here are all that a header has of packing */
    PCK_TRAILER_BYTES = 12,

    UNITY_HEAD_BYTES = 256,
    UNITY_DIRECTORY_SIZES_BYTES = 8,
    UNITY_PACKING_FLAGS = 0x2bf, /* the codec, the directory's place, and padding */
    UNITY_HASH_BYTES = 16,
    UNITY_BLOCK_RECORD_BYTES = 10,
    UNITY_BLOCK_FLAGS_BYTES = 2,      /* they end the record */
    UNITY_BLOCK_PACKING_FLAGS = 0x7f, /* the codec, and whether it is streamed */
};

/* Keeps each member's record but for its offset, after which come so many bytes. */
static bool keep_records(Frame *frame, size_t trailing_bytes, Error *error)
{
    for (size_t i = 0; i < frame->package->members.count; i++) {
        const Member *member = frame_member(frame, i);
        const uint64_t field = member->offset_field;
        frame_account(frame, field, member->offset_width);
        if (!frame_keep_part(frame, member->record, field - member->record, error) ||
            !frame_keep_part(frame, field + member->offset_width, trailing_bytes, error) ||
            !work_advance(frame->work, 0, 0, error))
            return false;
    }
    return true;
}

bool frame_read_pak(Frame *frame, Error *error)
{
    frame_account(frame, 0, PAK_HEADER_BYTES);
    return keep_records(frame, WORD_BYTES, error);
}

/* A record that is no member, as a removal is, stays unaccounted for. */
static bool read_pck_at(Frame *frame, uint64_t start, Error *error)
{
    const Package *package = frame->package;
    uint8_t field[WORD_BYTES];
    if (!source_read(frame->file, start + PCK_FORMAT_FIELD, field, sizeof field, error))
        return false;
    const uint64_t format = binary_load_le(field, sizeof field);
    uint64_t first = UINT64_MAX;
    for (size_t i = 0; i < package->members.count; i++)
        first = MIN(first, package->members.items[i].record);
    frame_account(frame, start + PCK_BASE_FIELD, LONG_BYTES * (MIN(format, 3) - 1));
    return (first != UINT64_MAX || frame_not_understood(error)) &&
           frame_keep_part(frame, start, PCK_BASE_FIELD, error) &&
           frame_keep_part(frame, first - WORD_BYTES, WORD_BYTES, error) &&
           keep_records(frame, LONG_BYTES + DIGEST_MD5_BYTES + (format > 1 ? WORD_BYTES : 0),
                        error);
}

bool frame_read_pck(Frame *frame, Error *error)
{
    return read_pck_at(frame, 0, error);
}

/* The program is what precedes all that is accounted for, and so must be equal. */
bool frame_read_godot_executable(Frame *frame, Error *error)
{
    const uint64_t end = frame->file->size - PCK_TRAILER_BYTES;
    uint8_t size[LONG_BYTES];
    frame_account(frame, end, PCK_TRAILER_BYTES);
    return source_read(frame->file, end, size, sizeof size, error) &&
           read_pck_at(frame, end - binary_load_le(size, sizeof size), error);
}

static void drop_offsets(json_t *record)
{
    json_t *files = json_object_get(record, "files");
    if (asar_is_packed(record))
        json_object_del(record, "offset");
    for (void *item = json_object_iter(files); item; item = json_object_iter_next(files, item))
        drop_offsets(json_object_iter_value(item));
}

bool frame_read_asar(Frame *frame, Error *error)
{
    AsarHeader header = {0};
    const bool ok = asar_header_read(frame->file, frame->package->reading, &header, error);
    if (ok) {
        drop_offsets(header.root);
        char *text = memory_adopt(json_dumps(header.root, JSON_SORT_KEYS | JSON_COMPACT));
        frame_keep(frame, text, strlen(text));
        frame_account(frame, 0, ASAR_PREFIX_BYTES + header.text.size);
        free(text);
    }
    asar_header_free(&header);
    return ok;
}

static bool keep_unity_header(Frame *frame, Error *error)
{
    uint8_t head[UNITY_HEAD_BYTES];
    Cursor cursor = {.bytes = head, .size = (size_t)MIN(sizeof head, frame->file->size)};
    if (!source_read(frame->file, 0, head, cursor.size, error))
        return false;
    cursor_text(&cursor); /* the signature, the version, and two of the engine */
    cursor_bytes(&cursor, WORD_BYTES);
    cursor_text(&cursor);
    cursor_text(&cursor);
    frame_keep(frame, head, cursor.at);
    const uint64_t size = cursor_be(&cursor, LONG_BYTES);
    cursor_bytes(&cursor, UNITY_DIRECTORY_SIZES_BYTES);
    frame_keep_number(frame, cursor_be(&cursor, WORD_BYTES) & ~(uint64_t)UNITY_PACKING_FLAGS);
    frame_account(frame, 0, cursor.at);
    return (!cursor.overrun && size == frame->file->size) || frame_not_understood(error);
}

static bool blocks_are_plain(const uint8_t *records, size_t count)
{
    Cursor cursor = {.bytes = records, .size = count * UNITY_BLOCK_RECORD_BYTES};
    for (size_t i = 0; i < count; i++) {
        cursor_bytes(&cursor, UNITY_BLOCK_RECORD_BYTES - UNITY_BLOCK_FLAGS_BYTES);
        if (cursor_be(&cursor, UNITY_BLOCK_FLAGS_BYTES) > UNITY_BLOCK_PACKING_FLAGS)
            return false;
    }
    return true;
}

/* All but the list of blocks. */
static bool keep_unity_directory(Frame *frame, const UnityArchive *archive, Error *error)
{
    const size_t blocks = UNITY_HASH_BYTES + WORD_BYTES, count = archive->blocks.count;
    const size_t nodes = blocks + count * UNITY_BLOCK_RECORD_BYTES;
    Buffer directory = {0};
    const bool ok =
        unity_block_decode(frame->file, archive->reading, &archive->directory,
                           sink_to_buffer(&directory), frame->work, error) &&
        ((directory.size >= nodes && blocks_are_plain(directory.bytes + blocks, count)) ||
         frame_not_understood(error));
    if (ok) {
        frame_keep(frame, directory.bytes, UNITY_HASH_BYTES);
        frame_keep(frame, directory.bytes + nodes, directory.size - nodes);
    }
    frame_account(frame, archive->directory.offset, archive->directory.stored_size);
    buffer_free(&directory);
    return ok;
}

/* The objects are not all: type trees and externals lie beside them in the decoded stream. */
bool frame_read_unity(Frame *frame, Error *error)
{
    UnityArchive archive;
    Digest stream = {0};
    const bool ok =
        unity_archive_read(frame->file, frame->package->reading, &archive, error) &&
        (!archive.legacy || frame_not_understood(error)) && keep_unity_header(frame, error) &&
        keep_unity_directory(frame, &archive, error) &&
        digest_of_source(DIGEST_SHA256, frame->package->source, &stream, frame->work, error);
    frame_keep(frame, stream.bytes, sizeof stream.bytes);
    for (size_t i = 0; i < archive.blocks.count; i++)
        frame_account(frame, archive.blocks.items[i].offset, archive.blocks.items[i].stored_size);
    unity_archive_free(&archive);
    return ok;
}
