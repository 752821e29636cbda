#include "core/package/unity_blocks.h"

#include <lz4.h>
#include <string.h>

#include "core/base/arithmetic.h"
#include "core/base/memory.h"
#include "core/base/scope.h"
#include "core/io/packed_block.h"
#include "core/io/scratch.h"

enum {
    LZ4_BEST_RATIO = 255,
    ON_DEMAND_BLOCK_BYTES = 262144, /* twice what Unity writes */
    CACHED_BLOCKS = 8,
};

typedef struct {
    const UnityBlock *block; /* NULL while it holds none */
    Buffer content;
} CachedBlock;

typedef struct {
    Source *file;
    const PackageReading *reading;
    ARRAY(UnityBlock) blocks; /* those that are not empty */
    Lock lock;                /* of the cache */
    CachedBlock cache[CACHED_BLOCKS];
} BlockReader;

typedef struct {
    const UnityArchive *archive;
    Work *work;
} Decoding;

static bool decode_lz4(Source *file, const PackageReading *reading, const UnityBlock *block,
                       Buffer *content, Error *error)
{
    if (block->plain_size > (uint64_t)block->stored_size * LZ4_BEST_RATIO ||
        block->stored_size > (uint64_t)block->plain_size * 2 + LZ4_BEST_RATIO)
        return packed_block_refuse(block->offset, error);
    Buffer stored = {0};
    bool ok =
        packed_block_check_memory(reading->limits.bundle_block_mib, block->plain_size, error) &&
        source_append(file, block->offset, block->stored_size, &stored, error);
    if (ok && LZ4_decompress_safe(
                  buffer_text(&stored), (char *)buffer_extend(content, block->plain_size),
                  (int)block->stored_size, (int)block->plain_size) != (int)block->plain_size)
        ok = packed_block_refuse(block->offset, error);
    buffer_free(&stored);
    return ok;
}

bool unity_block_decode(Source *file, const PackageReading *reading, const UnityBlock *block,
                        Sink sink, Work *work, Error *error)
{
    if (block->plain_size == 0)
        return true;
    if (block->codec == UNITY_STORED)
        return source_copy_range(file, block->offset, block->stored_size, sink, work, error);
    if (block->codec == UNITY_LZMA) {
        const LzmaBlock lzma = {.offset = block->offset,
                                .stored_size = block->stored_size,
                                .plain_size = block->plain_size,
                                .states_size = block->states_size,
                                .most_mib = reading->limits.bundle_block_mib};
        return packed_block_decode_lzma(file, &lzma, sink, work, error);
    }
    Buffer content = {0};
    const bool ok = decode_lz4(file, reading, block, &content, error) &&
                    sink_write(sink, content.bytes, content.size, error) &&
                    work_advance(work, 0, content.size, error);
    buffer_free(&content);
    return ok;
}

static size_t block_at(const BlockReader *reader, uint64_t offset)
{
    size_t low = 0, high = reader->blocks.count;
    while (high - low > 1) {
        const size_t middle = low + (high - low) / 2;
        if (reader->blocks.items[middle].plain_offset <= offset)
            low = middle;
        else
            high = middle;
    }
    return low;
}

static bool read_in_block(BlockReader *reader, size_t index, uint64_t offset, void *bytes,
                          size_t size, Error *error)
{
    const UnityBlock *block = &reader->blocks.items[index];
    if (block->codec == UNITY_STORED)
        return source_read(reader->file, block->offset + offset, bytes, size, error);
    CachedBlock *cached = &reader->cache[index % CACHED_BLOCKS];
    lock_take(&reader->lock);
    if (cached->block != block) {
        buffer_truncate(&cached->content, 0);
        cached->block = decode_lz4(reader->file, reader->reading, block, &cached->content, error)
                            ? block
                            : NULL;
    }
    const bool ok = cached->block != NULL;
    if (ok)
        memcpy(bytes, cached->content.bytes + offset, size);
    lock_release(&reader->lock);
    return ok;
}

static bool read_blocks(Source *source, uint64_t offset, void *bytes, size_t size, Error *error)
{
    BlockReader *reader = source->state;
    for (size_t index = block_at(reader, offset), done = 0; done < size; index++) {
        const UnityBlock *block = &reader->blocks.items[index];
        const uint64_t within = offset + done - block->plain_offset;
        const size_t part = MIN(size - done, block->plain_size - within);
        if (!read_in_block(reader, index, within, (uint8_t *)bytes + done, part, error))
            return false;
        done += part;
    }
    return true;
}

static void free_reader(void *state)
{
    BlockReader *reader = state;
    for (size_t i = 0; i < CACHED_BLOCKS; i++)
        buffer_free(&reader->cache[i].content);
    lock_destroy(&reader->lock);
    array_free(&reader->blocks);
    source_release(reader->file);
    memory_free(reader);
}

static bool decode_all(void *context, Sink sink, Error *error)
{
    const Decoding *decoding = context;
    const UnityArchive *archive = decoding->archive;
    bool ok = true;
    for (size_t i = 0; ok && i < archive->blocks.count; i++)
        ok = unity_block_decode(archive->file, archive->reading, &archive->blocks.items[i], sink,
                                decoding->work, error);
    return ok;
}

static bool is_cheap_to_seek_in(const UnityBlock *block)
{
    return block->codec == UNITY_STORED ||
           (block->codec != UNITY_LZMA && block->plain_size <= ON_DEMAND_BLOCK_BYTES);
}

bool unity_blocks_open(const UnityArchive *archive, Source **stream, Work *work, Error *error)
{
    static const SourceType type = {read_blocks, free_reader};
    for (size_t i = 0; i < archive->blocks.count; i++)
        if (!is_cheap_to_seek_in(&archive->blocks.items[i]))
            return scratch_spool(archive->file->name, decode_all, &(Decoding){archive, work},
                                 stream, work, error);
    BlockReader *reader = memory_zeroed(1, sizeof *reader);
    reader->file = source_retain(archive->file);
    reader->reading = archive->reading;
    lock_init(&reader->lock);
    for (size_t i = 0; i < archive->blocks.count; i++)
        if (archive->blocks.items[i].plain_size > 0)
            array_push(&reader->blocks, archive->blocks.items[i]);
    *stream = source_new(&type, reader, archive->plain_size, archive->file->name);
    return true;
}
