/* Turns literals and matches into deflate blocks (RFC 1951), making Info-ZIP's choices. */
#ifndef SHIPDIFF_CORE_IO_DEFLATE_BLOCK_H
#define SHIPDIFF_CORE_IO_DEFLATE_BLOCK_H

#include <stdbool.h>

#include "core/base/buffer.h"
#include "core/io/huffman.h"

enum {
    MATCH_MIN = 3,
    MATCH_MAX = 258,
    BLOCK_MAX_TOKENS = 32767
};

typedef struct {
    uint16_t distance; /* 0 for a literal */
    uint16_t value;    /* the literal, or the length of the match */
} DeflateToken;

/* Starts zeroed, except that `tokens` has room for BLOCK_MAX_TOKENS. */
typedef struct {
    DeflateToken *tokens;
    uint32_t count;
    uint64_t pending; /* bits that are not yet in `out` */
    unsigned pending_count;
    Buffer out; /* for the owner to empty and to free */
    /* Of the matches among `tokens`: their number, and a rough size of their distances. */
    uint32_t matches, distance_bits;
} DeflateBlock;

void deflate_block_add(DeflateBlock *block, DeflateToken token);

/* Whether a block that covers `size` bytes is dense enough that Info-ZIP ends it early. */
bool deflate_block_is_ripe(const DeflateBlock *block, uint32_t size);

/* Writes the tokens, and starts anew. They make the `size` bytes at `plain`, which may be NULL. */
void deflate_block_end(DeflateBlock *block, const uint8_t *plain, uint32_t size, bool is_last);

#endif
