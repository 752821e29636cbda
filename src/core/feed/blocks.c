#include "core/feed/blocks.h"

#include <string.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "core/base/scope.h"

enum {
    MOST_HELD_BLOCKS = 256 /* they are searched one by one */
};

bool block_unpack(const uint8_t *stored, size_t stored_size, uint8_t *bytes, size_t size,
                  Error *error)
{
    const size_t made = ZSTD_decompress(bytes, size, stored, stored_size);
    if (ZSTD_getErrorCode(made) == ZSTD_error_memory_allocation)
        scope_out_of_memory();
    return made == size || error_format(error, "damaged: its compressed data cannot be decoded");
}

static size_t room_for(const ListingBlock *block)
{
    size_t room = 1;
    while (room < block->size)
        room *= 2;
    return room;
}

static CachedBlock take_out(BlockCache *cache, size_t at)
{
    CachedBlock *held = cache->held.items;
    const CachedBlock taken = held[at];
    memmove(held + at, held + at + 1, (--cache->held.count - at) * sizeof *held);
    cache->held_bytes -= room_for(&cache->listing->blocks.items[taken.block]);
    return taken;
}

static bool load(BlockCache *cache, CachedBlock *loaded, Error *error)
{
    const ListingBlock *block = &cache->listing->blocks.items[loaded->block];
    while (cache->held.count > 0 && (cache->held_bytes + room_for(block) > cache->most_bytes ||
                                     cache->held.count >= MOST_HELD_BLOCKS)) {
        memory_free(loaded->bytes);
        loaded->bytes = take_out(cache, 0).bytes;
    }
    /* Memory that is used again need not be paged in, and few sizes leave few holes in the heap. */
    loaded->bytes = memory_resize(loaded->bytes, room_for(block), 1);
    buffer_truncate(&cache->stored, 0);
    return cache->read(cache->context, block, &cache->stored, error) &&
           (block_unpack(cache->stored.bytes, cache->stored.size, loaded->bytes, block->size,
                         error) ||
            error_prefix(error, "%s", object_path(&cache->listing->packs.items[block->pack]).text));
}

bool block_cache_piece(BlockCache *cache, const ListingPiece *piece, const uint8_t **bytes,
                       Error *error)
{
    size_t after = cache->held.count;
    while (after > 0 && cache->held.items[after - 1].block != piece->block)
        after--;
    CachedBlock used = {.block = piece->block};
    if (after > 0) {
        used = take_out(cache, after - 1);
    } else if (!load(cache, &used, error)) {
        memory_free(used.bytes);
        return false;
    }
    array_push(&cache->held, used);
    cache->held_bytes += room_for(&cache->listing->blocks.items[used.block]);
    *bytes = used.bytes + piece->offset;
    return true;
}

void block_cache_free(BlockCache *cache)
{
    for (size_t i = 0; i < cache->held.count; i++)
        memory_free(cache->held.items[i].bytes);
    array_free(&cache->held);
    buffer_free(&cache->stored);
    cache->held_bytes = 0;
}
