/* Unpacking a listing's blocks, and remembering the last few. */
#ifndef SHIPDIFF_CORE_FEED_BLOCKS_H
#define SHIPDIFF_CORE_FEED_BLOCKS_H

#include "core/feed/listing.h"

/* Appends the block's stored bytes to the empty `stored`, having checked their hash. */
typedef bool BlockReader(void *context, const ListingBlock *block, Buffer *stored, Error *error);

typedef struct {
    uint32_t block;
    uint8_t *bytes;
} CachedBlock;

/* Set the first four fields, and zero the rest. One thread uses it at a time. */
typedef struct {
    const Listing *listing;
    BlockReader *read;
    void *context;
    size_t most_bytes;
    ARRAY(CachedBlock) held; /* the one used last comes last */
    size_t held_bytes;
    Buffer stored;
} BlockCache;

/* `*bytes` are the piece's, until the next call. */
MUST_CHECK bool block_cache_piece(BlockCache *cache, const ListingPiece *piece,
                                  const uint8_t **bytes, Error *error);
void block_cache_free(BlockCache *cache);

/* Unpacks zstd into exactly `size` bytes. */
MUST_CHECK bool block_unpack(const uint8_t *stored, size_t stored_size, uint8_t *bytes, size_t size,
                             Error *error);

#endif
