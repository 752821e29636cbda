/* The outer layer of a bundle: a UnityFS archive, which is a header, a directory and blocks. */
#include <lz4hc.h>
#define OPENSSL_API_COMPAT 10101 /* the newer interface has MD4 only in an optional module */
#include <openssl/md4.h>
#include <string.h>

#include "core/base/arithmetic.h"
#include "core/base/binary.h"
#include "core/base/memory.h"
#include "core/io/scratch.h"
#include "studio/bundles/text_bundle.h"

enum {
    BLOCK_BYTES = 131072,
    EDITOR_LZ4HC_LEVEL = 12,
    ARCHIVE_ALIGNMENT = 16,
    ARCHIVE_VERSION_ALIGNED = 7,

    BLOCK_STORED = 0,
    BLOCK_LZ4HC = 3,
    BLOCK_STREAMED = 0x40,
    ARCHIVE_ONE_DIRECTORY = 0x40,
    ARCHIVE_PADS_BLOCKS = 0x200,
    NODE_SERIALIZED_FILE = 4
};

typedef struct {
    const TextBundle *bundle;
    Source *file;
    Work *work;
    Buffer block_list;
    uint32_t block_count;
} Archive;

/* Replaces the contents of `packed`. With room for the worst case, LZ4 cannot fail. */
static void compress_block(const Buffer *plain, Buffer *packed)
{
    const int room = LZ4_compressBound((int)plain->size);
    void *state = memory_alloc((size_t)LZ4_sizeofStateHC());
    buffer_truncate(packed, 0);
    char *out = (char *)buffer_extend(packed, (size_t)room);
    buffer_truncate(packed,
                    (size_t)LZ4_compress_HC_extStateHC(state, buffer_text(plain), out,
                                                       (int)plain->size, room, EDITOR_LZ4HC_LEVEL));
    free(state);
}

static void list_block(Archive *archive, uint64_t plain_size, uint64_t stored_size, uint16_t flags)
{
    binary_append_be(&archive->block_list, 4, plain_size);
    binary_append_be(&archive->block_list, 4, stored_size);
    binary_append_be(&archive->block_list, 2, flags);
    archive->block_count++;
}

static bool write_compressed_blocks(void *context, Sink sink, Error *error)
{
    Archive *archive = context;
    Buffer plain = {0}, packed = {0};
    bool ok = true;
    for (uint64_t at = 0; ok && at < archive->file->size; at += BLOCK_BYTES) {
        buffer_truncate(&plain, 0);
        ok = source_append(archive->file, at, MIN(BLOCK_BYTES, archive->file->size - at), &plain,
                           error);
        if (!ok)
            break;
        compress_block(&plain, &packed);
        const Buffer *smaller = packed.size < plain.size ? &packed : &plain;
        list_block(archive, plain.size, smaller->size,
                   smaller == &packed ? BLOCK_LZ4HC : BLOCK_STORED);
        ok = sink_write(sink, smaller->bytes, smaller->size, error) &&
             work_advance(archive->work, 0, plain.size, error);
    }
    buffer_free(&plain);
    buffer_free(&packed);
    return ok;
}

static bool write_stored_block(void *context, Sink sink, Error *error)
{
    static const uint8_t padding[ARCHIVE_ALIGNMENT];
    Archive *archive = context;
    const bool padded = archive->bundle->profile->layout.archive_version >= ARCHIVE_VERSION_ALIGNED;
    const uint64_t size =
        padded ? binary_aligned(archive->file->size, ARCHIVE_ALIGNMENT) : archive->file->size;
    list_block(archive, size, size, BLOCK_STREAMED);
    return source_copy(archive->file, sink, archive->work, error) &&
           sink_write(sink, padding, size - archive->file->size, error);
}

/* As the editor names it, after the MD4 of the bundle's name. */
static void append_node_name(Buffer *out, const char *bundle_name)
{
    uint8_t hash[MD4_DIGEST_LENGTH];
    MD4((const uint8_t *)bundle_name, strlen(bundle_name), hash);
    buffer_append_text(out, "CAB-");
    for (size_t i = 0; i < sizeof hash; i++)
        buffer_printf(out, "%02x", hash[i]);
}

static void append_directory(Buffer *out, const Archive *archive)
{
    static const uint8_t no_hash[16];
    buffer_append(out, no_hash, sizeof no_hash);
    binary_append_be(out, 4, archive->block_count);
    buffer_append(out, archive->block_list.bytes, archive->block_list.size);
    binary_append_be(out, 4, 1); /* one node */
    binary_append_be(out, 8, 0); /* at the start */
    binary_append_be(out, 8, archive->file->size);
    binary_append_be(out, 4, NODE_SERIALIZED_FILE);
    if (archive->bundle->node_name)
        buffer_append_text(out, archive->bundle->node_name);
    else
        append_node_name(out, archive->bundle->name);
    buffer_append_byte(out, 0);
}

/* All that comes before the blocks. Its length does not depend on `total_size`. */
static void append_front(Buffer *out, const UnityProfile *profile, uint64_t total_size,
                         const Buffer *packed_directory, size_t directory_size)
{
    const UnityLayout *layout = &profile->layout;
    buffer_append(out, "UnityFS", sizeof "UnityFS");
    binary_append_be(out, 4, layout->archive_version);
    buffer_append(out, "5.x.x", sizeof "5.x.x");
    buffer_append(out, profile->version, strlen(profile->version) + 1);
    binary_append_be(out, 8, total_size);
    binary_append_be(out, 4, packed_directory->size);
    binary_append_be(out, 4, directory_size);
    binary_append_be(out, 4,
                     BLOCK_LZ4HC | ARCHIVE_ONE_DIRECTORY |
                         (layout->pads_blocks ? ARCHIVE_PADS_BLOCKS : 0));
    if (layout->archive_version >= ARCHIVE_VERSION_ALIGNED)
        buffer_align(out, ARCHIVE_ALIGNMENT);
    buffer_append(out, packed_directory->bytes, packed_directory->size);
    if (layout->pads_blocks)
        buffer_align(out, ARCHIVE_ALIGNMENT);
}

static bool write_front(const Archive *archive, uint64_t blocks_size, Sink sink, Error *error)
{
    Buffer directory = {0}, packed = {0}, front = {0};
    append_directory(&directory, archive);
    compress_block(&directory, &packed);
    append_front(&front, archive->bundle->profile, 0, &packed, directory.size);
    const uint64_t total_size = front.size + blocks_size;
    buffer_truncate(&front, 0);
    append_front(&front, archive->bundle->profile, total_size, &packed, directory.size);
    const bool ok = sink_write(sink, front.bytes, front.size, error);
    buffer_free(&directory);
    buffer_free(&packed);
    buffer_free(&front);
    return ok;
}

/* The directory comes first but gives each block's size, so the blocks wait in a spool. */
bool text_bundle_write(const TextBundle *bundle, Sink sink, Work *work, Error *error)
{
    Archive archive = {.bundle = bundle, .work = work};
    FileProducer *write_blocks =
        bundle->uncompressed ? write_stored_block : write_compressed_blocks;
    Source *blocks = NULL;
    const bool ok = text_bundle_serialize(bundle, &archive.file, error) &&
                    scratch_spool(bundle->name, write_blocks, &archive, &blocks, NULL, error) &&
                    write_front(&archive, blocks->size, sink, error) &&
                    source_copy(blocks, sink, NULL, error);
    source_release(blocks);
    source_release(archive.file);
    buffer_free(&archive.block_list);
    return ok;
}
