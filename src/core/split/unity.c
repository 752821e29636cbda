/* A Unity bundle's spans are its blocks, and those that are compressed can be opened. */
#include <lz4hc.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/scope.h"
#include "core/package/unity_blocks.h"
#include "core/split/splitters.h"

enum {
    LARGEST_BLOCK_BYTES = 4 << 20, /* Unity writes 128 KiB */
    LEVEL_FAST = 1,                /* LZ4's other compressor */
    LEVEL_USUAL = 9,
    LEVEL_HIGHEST = 12,
};

static uint8_t tag_for(const UnityBlock *block, CompactFormat format)
{
    if (block->codec == UNITY_LZMA && format != COMPACT_FORMAT_1)
        return TAG_LZMA;
    const bool is_lz4 = block->codec == UNITY_LZ4 || block->codec == UNITY_LZ4HC;
    return is_lz4 && block->plain_size <= LARGEST_BLOCK_BYTES ? TAG_LZ4 : TAG_STORED;
}

bool unity_split_by(const PackageReading *reading, Source *file, Split *split, Error *error)
{
    UnityArchive archive = {0};
    bool ok = unity_archive_read(file, reading, &archive, error);
    for (size_t i = 0; ok && i < archive.blocks.count; i++) {
        const UnityBlock *block = &archive.blocks.items[i];
        const uint8_t tag = tag_for(block, split->format);
        const SplitSpan span = {.offset = block->offset,
                                .stored_size = block->stored_size,
                                .size = tag == TAG_STORED ? block->stored_size : block->plain_size,
                                .tag = tag};
        ok = split_add(split, file, span, error);
    }
    unity_archive_free(&archive);
    return ok && split_end(split, file, error);
}

bool unity_split(Source *file, const uint8_t *peek, Split *split, Work *work, Error *error)
{
    (void)work;
    return !unity_has_signature(peek, SPLIT_PEEK_BYTES) ||
           unity_split_by(&format_1_reading, file, split, error);
}

static bool decode(Source *stored, uint64_t size, Sink sink, Buffer *detail, Work *work,
                   Error *error)
{
    (void)detail;
    const UnityBlock block = {
        .stored_size = (uint32_t)stored->size, .plain_size = (uint32_t)size, .codec = UNITY_LZ4};
    return unity_block_decode(stored, &format_1_reading, &block, sink, work, error);
}

/* Replaces the contents of `packed`. With room for the worst case, LZ4 fails only for memory. */
static void compress_block(const Buffer *plain, uint8_t level, Buffer *packed)
{
    const int size = (int)plain->size, room = LZ4_compressBound(size);
    buffer_truncate(packed, 0);
    char *out = (char *)buffer_extend(packed, (size_t)room);
    void *state = memory_alloc((size_t)LZ4_sizeofStateHC());
    const int made = level == LEVEL_FAST ? LZ4_compress_default(buffer_text(plain), out, size, room)
                                         : LZ4_compress_HC_extStateHC(state, buffer_text(plain),
                                                                      out, size, room, level);
    memory_free(state);
    if (made <= 0)
        scope_out_of_memory();
    buffer_truncate(packed, (size_t)made);
}

static bool find_settings(Source *content, Source *stored, PackedSettings *settings, bool *found,
                          Work *work, Error *error)
{
    const uint8_t levels[] = {settings->bytes[0], LEVEL_HIGHEST, LEVEL_USUAL, LEVEL_FAST};
    Buffer plain = {0}, expected = {0}, packed = {0};
    const bool ok = source_append(content, 0, content->size, &plain, error) &&
                    source_append(stored, 0, stored->size, &expected, error) &&
                    work_advance(work, 0, 0, error);
    *found = false;
    for (size_t i = 0; ok && !*found && i < COUNT_OF(levels); i++) {
        if (levels[i] == 0 || (i > 0 && levels[i] == levels[0]))
            continue;
        compress_block(&plain, levels[i], &packed);
        *found = packed.size == expected.size &&
                 memcmp(packed.bytes, buffer_text(&expected), packed.size) == 0;
        if (*found)
            *settings = (PackedSettings){{levels[i], 0}};
    }
    buffer_free(&plain);
    buffer_free(&expected);
    buffer_free(&packed);
    return ok;
}

static bool encode(Source *content, PackedSettings settings, const Buffer *detail, Sink sink,
                   Work *work, Error *error)
{
    (void)detail;
    const uint8_t level = settings.bytes[0];
    if (content->size > LARGEST_BLOCK_BYTES || level == 0 || level > LEVEL_HIGHEST ||
        settings.bytes[1] != 0)
        return expansion_damaged(error);
    Buffer plain = {0}, packed = {0};
    bool ok = source_copy(content, sink_to_buffer(&plain), work, error);
    if (ok) {
        compress_block(&plain, level, &packed);
        ok = sink_write(sink, packed.bytes, packed.size, error);
    }
    buffer_free(&plain);
    buffer_free(&packed);
    return ok;
}

const SpanCoder lz4_coder = {.decode = decode, .find_settings = find_settings, .encode = encode};
