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

typedef enum {
    BLOCK_STORED,
    BLOCK_FIXED,
    BLOCK_DYNAMIC
} BlockKind;

enum {
    END_OF_BLOCK = 256,
    FIRST_LENGTH_SYMBOL = 257,
    LONGEST_LENGTH_SYMBOL = 285,
    MAIN_SYMBOLS = 286,
    DISTANCE_SYMBOLS = 30,
};

/* The alphabet in which a dynamic block's header gives the lengths of its two codes. */
enum {
    REPEAT_LAST = 16,
    FEW_ZEROS,
    MANY_ZEROS,
    HEADER_SYMBOLS
};

extern const uint8_t deflate_header_order[HEADER_SYMBOLS];

/* A symbol, and the plain bits that follow its word. */
typedef struct {
    unsigned symbol, extra, extra_bits;
} CodedSymbol;

typedef struct {
    uint32_t main[HUFFMAN_MAX_SYMBOLS], distance[DISTANCE_SYMBOLS];
} BlockUses;

typedef struct {
    HuffmanCode main, distance;
} BlockCodes;

typedef struct {
    CodedSymbol items[HUFFMAN_MAX_SYMBOLS + DISTANCE_SYMBOLS];
    unsigned count;
    HuffmanCode code;
    unsigned lengths_sent; /* of `code`, in `deflate_header_order` */
    uint32_t bits;
} BlockHeader;

/* How a block's tokens are written. Only a dynamic block uses `codes` and `header`. */
typedef struct {
    BlockKind kind;
    unsigned padding; /* before a stored block's size */
    BlockCodes codes;
    BlockHeader header;
} BlockForm;

/* Each doubling of `number` is shared among 2^`precision` symbols. */
static inline CodedSymbol deflate_code_number(unsigned number, unsigned precision)
{
    const unsigned top_bit = 31 - (unsigned)__builtin_clz(number | 1U << precision);
    const unsigned extra_bits = top_bit - precision;
    return (CodedSymbol){(extra_bits << precision) + (number >> extra_bits),
                         number & ((1U << extra_bits) - 1), extra_bits};
}

static inline CodedSymbol deflate_code_distance(DeflateToken token)
{
    return deflate_code_number(token.distance - 1U, 1);
}

static inline CodedSymbol deflate_code_value(DeflateToken token)
{
    if (token.distance == 0)
        return (CodedSymbol){.symbol = token.value};
    if (token.value == MATCH_MAX)
        return (CodedSymbol){.symbol = LONGEST_LENGTH_SYMBOL};
    CodedSymbol coded = deflate_code_number((unsigned)token.value - MATCH_MIN, 2);
    coded.symbol += FIRST_LENGTH_SYMBOL;
    return coded;
}

/* How many bytes it stands for. */
static inline unsigned deflate_token_size(DeflateToken token)
{
    return token.distance > 0 ? token.value : 1;
}

static inline void deflate_block_clear(DeflateBlock *block)
{
    block->count = block->matches = block->distance_bits = 0;
}

void deflate_fixed_codes(BlockCodes *codes);
/* Fills in the rest of a header from its items. */
void deflate_header_choose_code(BlockHeader *header);
unsigned deflate_header_lengths_needed(const BlockHeader *header);

void deflate_block_add(DeflateBlock *block, DeflateToken token);

/* Whether a block that covers `size` bytes is dense enough that Info-ZIP ends it early. */
bool deflate_block_is_ripe(const DeflateBlock *block, uint32_t size);

/* Writes the tokens, and starts anew. They make the `size` bytes at `plain`, which may be NULL. */
void deflate_block_end(DeflateBlock *block, const uint8_t *plain, uint32_t size, bool is_last);

/* The steps of deflate_block_end. A plan has the dynamic codes, whichever kind it chooses. */
void deflate_block_plan(const DeflateBlock *block, bool may_store, uint32_t size, BlockForm *form,
                        BlockUses *uses);
void deflate_block_put_start(DeflateBlock *block, const BlockForm *form, bool is_last);
/* Unless the block `ends`, another body follows. */
void deflate_block_put_body(DeflateBlock *block, const BlockForm *form, const uint8_t *plain,
                            uint32_t size, bool ends);
/* Fills the last byte with `padding`. */
void deflate_block_pad(DeflateBlock *block, unsigned padding);

#endif
