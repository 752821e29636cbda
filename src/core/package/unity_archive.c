#include "core/package/unity_archive.h"

#include <string.h>

#include "core/base/arithmetic.h"
#include "core/base/binary.h"
#include "core/package/format.h"
#include "core/package/unity_blocks.h"

enum {
    HEADER_MOST_BYTES = 1024,
    LEGACY_DIRECTORY_MOST_BYTES = 1 << 20,
    FIRST_HASHED_VERSION = 4,
    FIRST_BLOCK_VERSION = 6,
    FIRST_ALIGNED_VERSION = 7,
    NEWEST_VERSION = 8,
    ALIGNMENT = 16,
    HASH_BYTES = 16,
    CODEC_MASK = 0x3f,
    FLAG_DIRECTORY_LAST = 0x80,
    FLAG_PADDED_BLOCKS = 0x200,
    FLAG_ENCRYPTED = 0x400,
    NODE_SERIALIZED = 4,
};

static bool starts_with(const uint8_t *start, size_t size, const char *signature)
{
    return size > strlen(signature) && memcmp(start, signature, strlen(signature) + 1) == 0;
}

bool unity_has_signature(const uint8_t *start, size_t size)
{
    return starts_with(start, size, "UnityFS") || starts_with(start, size, "UnityWeb") ||
           starts_with(start, size, "UnityRaw");
}

static bool check_whole(const Cursor *cursor, const char *part, Error *error)
{
    return !cursor->overrun || error_format(error, "damaged: the bundle's %s is cut short", part);
}

static bool check_block(const UnityArchive *archive, const UnityBlock *block, Error *error)
{
    if (block->codec > UNITY_LZ4HC)
        return error_format(error, "unknown compression method %d", (int)block->codec);
    if (block->offset > archive->file->size ||
        block->stored_size > archive->file->size - block->offset)
        return error_format(error, "damaged: a block runs past the end");
    return block->codec != UNITY_STORED || block->stored_size == block->plain_size ||
           error_format(error, "damaged: a block has two different sizes");
}

static bool add_block(UnityArchive *archive, UnityBlock block, Error *error)
{
    block.plain_offset = archive->plain_size;
    archive->plain_size += block.plain_size;
    array_push(&archive->blocks, block);
    return check_block(archive, &block, error);
}

static bool check_count(const UnityArchive *archive, uint64_t count, const char *things,
                        Error *error)
{
    const unsigned most = archive->reading->limits.members;
    return count <= most || error_format(error, "more %s than the limit of %u", things, most);
}

static bool read_blocks(UnityArchive *archive, Cursor *directory, uint64_t offset, Error *error)
{
    const uint64_t count = cursor_be(directory, 4);
    bool ok = check_count(archive, count, "blocks", error);
    for (uint64_t i = 0; ok && i < count; i++) {
        UnityBlock block = {.offset = offset};
        block.plain_size = (uint32_t)cursor_be(directory, 4);
        block.stored_size = (uint32_t)cursor_be(directory, 4);
        block.codec = (UnityCodec)(cursor_be(directory, 2) & CODEC_MASK);
        offset += block.stored_size;
        ok = check_whole(directory, "directory", error) && add_block(archive, block, error);
    }
    return ok;
}

static UnityNode take_node(Cursor *directory)
{
    UnityNode node = {.offset = cursor_be(directory, 8)};
    node.size = cursor_be(directory, 8);
    node.serialized = cursor_be(directory, 4) & NODE_SERIALIZED;
    node.name = cursor_text(directory);
    return node;
}

static UnityNode take_legacy_node(Cursor *directory)
{
    UnityNode node = {.name = cursor_text(directory)};
    node.offset = cursor_be(directory, 4);
    node.size = cursor_be(directory, 4);
    const char *extension = strrchr(node.name, '.');
    node.serialized =
        !extension || (strcmp(extension, ".resS") != 0 && strcmp(extension, ".resource") != 0);
    return node;
}

static bool read_nodes(UnityArchive *archive, Cursor *directory, Error *error)
{
    const uint64_t count = cursor_be(directory, 4);
    if (!check_count(archive, count, "members", error))
        return false;
    uint64_t unclaimed = archive->plain_size;
    for (uint64_t i = 0; i < count && !directory->overrun; i++) {
        UnityNode node = archive->legacy ? take_legacy_node(directory) : take_node(directory);
        if (node.size > unclaimed || node.offset > archive->plain_size - node.size)
            return error_format(error, "damaged: \"%.200s\" runs past the end", node.name);
        unclaimed -= node.size;
        node.name = arena_copy(&archive->names, node.name);
        array_push(&archive->nodes, node);
    }
    return check_whole(directory, "directory", error);
}

static bool read_directory(UnityArchive *archive, uint64_t blocks_offset, Error *error)
{
    const UnityBlock *block = &archive->directory;
    Buffer bytes = {0};
    bool ok = check_block(archive, block, error) &&
              package_check_frame_size(archive->reading, block->plain_size, error) &&
              unity_block_decode(archive->file, archive->reading, block, sink_to_buffer(&bytes),
                                 NULL, error);
    Cursor directory = {.bytes = bytes.bytes, .size = bytes.size};
    cursor_bytes(&directory, HASH_BYTES);
    ok = ok && read_blocks(archive, &directory, blocks_offset, error) &&
         read_nodes(archive, &directory, error);
    buffer_free(&bytes);
    return ok;
}

/* The directory and the blocks follow the header at `offset`. */
static bool read_body_at(UnityArchive *archive, uint64_t offset, uint64_t length, uint64_t flags,
                         Error *error)
{
    UnityBlock *directory = &archive->directory;
    directory->offset = flags & FLAG_DIRECTORY_LAST ? length - directory->stored_size : offset;
    if (!(flags & FLAG_DIRECTORY_LAST))
        offset += directory->stored_size;
    if (flags & FLAG_PADDED_BLOCKS)
        offset = binary_aligned(offset, ALIGNMENT);
    return read_directory(archive, offset, error);
}

static bool is_padded_to(const Cursor *header, uint64_t end)
{
    static const uint8_t zeros[ALIGNMENT];
    return end > header->at && end <= header->size &&
           memcmp(header->bytes + header->at, zeros, (size_t)(end - header->at)) == 0;
}

/*
 * Some editors align version 6, and no flag says so. It shows in blocks that then fill the bundle
 * exactly. Otherwise the archive is left as it was.
 */
static bool try_body_at(UnityArchive *archive, uint64_t offset, uint64_t length, uint64_t flags)
{
    Error unread;
    const uint64_t end =
        flags & FLAG_DIRECTORY_LAST ? length - archive->directory.stored_size : length;
    if (read_body_at(archive, offset, length, flags, &unread) && archive->blocks.count > 0) {
        const UnityBlock *last = &archive->blocks.items[archive->blocks.count - 1];
        if (last->offset + last->stored_size == end)
            return true;
    }
    archive->blocks.count = archive->nodes.count = 0;
    archive->plain_size = 0;
    return false;
}

static bool read_block_header(UnityArchive *archive, Cursor *header, bool is_web, Error *error)
{
    UnityBlock *directory = &archive->directory;
    const uint64_t length = cursor_be(header, 8);
    directory->stored_size = (uint32_t)cursor_be(header, 4);
    directory->plain_size = (uint32_t)cursor_be(header, 4);
    const uint64_t flags = cursor_be(header, 4);
    cursor_bytes(header, is_web ? 1 : 0);
    if (!check_whole(header, "header", error))
        return false;
    if (flags & FLAG_ENCRYPTED)
        return error_format(error, "the bundle is encrypted");
    if (length > archive->file->size || directory->stored_size > length)
        return error_format(error, "damaged: the bundle is cut short");
    directory->codec = (UnityCodec)(flags & CODEC_MASK);
    const bool is_version_6 = archive->version < FIRST_ALIGNED_VERSION;
    const uint64_t aligned = binary_aligned(header->at, ALIGNMENT);
    if (is_version_6 && archive->reading != &format_1_reading && is_padded_to(header, aligned) &&
        try_body_at(archive, aligned, length, flags))
        return true;
    return read_body_at(archive, is_version_6 ? header->at : aligned, length, flags, error);
}

/* The sizes of the last level of download cover the whole body, which is one block. */
static bool read_legacy_header(UnityArchive *archive, Cursor *header, bool is_web, Error *error)
{
    UnityBlock body = {.codec = is_web ? UNITY_LZMA : UNITY_STORED, .states_size = is_web};
    archive->legacy = true;
    cursor_bytes(header,
                 archive->version >= FIRST_HASHED_VERSION ? HASH_BYTES + 4 : 0); /* and a CRC */
    cursor_bytes(header, 4); /* the bytes to stream before loading starts */
    body.offset = cursor_be(header, 4);
    cursor_bytes(header, 4); /* the levels to download first */
    for (uint64_t levels = cursor_be(header, 4); levels > 0 && !header->overrun; levels--) {
        body.stored_size = (uint32_t)cursor_be(header, 4);
        body.plain_size = (uint32_t)cursor_be(header, 4);
    }
    return check_whole(header, "header", error) && add_block(archive, body, error);
}

bool unity_archive_read(Source *file, const PackageReading *reading, UnityArchive *archive,
                        Error *error)
{
    *archive = (UnityArchive){.file = source_retain(file), .reading = reading};
    uint8_t start[HEADER_MOST_BYTES];
    Cursor header = {.bytes = start, .size = MIN(file->size, sizeof start)};
    if (!source_read(file, 0, start, header.size, error))
        return false;
    if (!unity_has_signature(start, header.size))
        return error_format(error, "not a Unity bundle");
    const char *signature = cursor_text(&header);
    archive->version = (uint32_t)cursor_be(&header, 4);
    cursor_text(&header); /* the player's version */
    cursor_text(&header); /* the editor's */
    const bool is_fs = strcmp(signature, "UnityFS") == 0;
    if (!check_whole(&header, "header", error))
        return false;
    if (archive->version > NEWEST_VERSION || (is_fs && archive->version < FIRST_BLOCK_VERSION))
        return error_format(error, "unknown %s version %u", signature, archive->version);
    if (archive->version >= FIRST_BLOCK_VERSION)
        return read_block_header(archive, &header, !is_fs, error);
    return read_legacy_header(archive, &header, strcmp(signature, "UnityWeb") == 0, error);
}

void unity_archive_free(UnityArchive *archive)
{
    source_release(archive->file);
    array_free(&archive->blocks);
    array_free(&archive->nodes);
    arena_free(&archive->names);
    *archive = (UnityArchive){0};
}

static bool read_legacy_nodes(UnityArchive *archive, Source *stream, Error *error)
{
    Buffer start = {0};
    const bool ok =
        source_append(stream, 0, MIN(stream->size, LEGACY_DIRECTORY_MOST_BYTES), &start, error) &&
        read_nodes(archive, &(Cursor){.bytes = start.bytes, .size = start.size}, error);
    buffer_free(&start);
    return ok;
}

bool unity_archive_decode(UnityArchive *archive, Source **stream, Work *work, Error *error)
{
    Source *decoded = NULL;
    if (!unity_blocks_open(archive, &decoded, work, error))
        return false;
    if (archive->legacy && archive->nodes.count == 0 &&
        !read_legacy_nodes(archive, decoded, error)) {
        source_release(decoded);
        return false;
    }
    *stream = decoded;
    return true;
}

bool unity_archive_open(Source *file, const PackageReading *reading, const PackageBudget *budget,
                        UnityArchive *archive, Source **stream, Work *work, Error *error)
{
    return unity_archive_read(file, reading, archive, error) &&
           package_check_content_size(reading, archive->plain_size, budget, error) &&
           unity_archive_decode(archive, stream, work, error);
}
