/* Takes a deflate stream (RFC 1951) apart, keeping every choice that its encoder made. */
#ifndef SHIPDIFF_CORE_DEFLATE_PIECE_H
#define SHIPDIFF_CORE_DEFLATE_PIECE_H

#include "core/io/deflate_block.h"
#include "core/io/source.h"

enum {
    PIECE_TOKENS = 1 << 16,
    QUICK_BITS = 10,
};

/* A block, or as much of a long one as fits. */
typedef struct {
    DeflateToken *tokens; /* none for a stored block */
    uint32_t count;
    uint32_t size; /* of its content */
    BlockForm form;
    bool is_last;         /* its block is */
    bool goes_on;         /* the next piece is of the same block */
    unsigned end_padding; /* after the last block */
} Piece;

/* A prefix code, arranged for reading. */
typedef struct {
    uint16_t quick[1 << QUICK_BITS]; /* 16 times the symbol, plus its length; 0 for a longer word */
    uint16_t of_length[HUFFMAN_MAX_BITS + 1];
    uint16_t in_order[HUFFMAN_MAX_SYMBOLS];
} WordTable;

/* Starts zeroed but for `stream`, which it borrows. A copy reads on from the same place. */
typedef struct {
    Source *stream;
    uint64_t offset; /* of the next byte for `bits`; past the end, zeros are read */
    uint64_t input_start, input_stop;
    uint8_t input[4096];
    uint64_t bits;
    unsigned bit_count;
    bool failed; /* to read; `error` says why */
    Error *error;
    bool in_block, is_last;
    WordTable main, distance;
} PieceReader;

static inline bool deflate_tokens_equal(DeflateToken left, DeflateToken right)
{
    return left.distance == right.distance && left.value == right.value;
}

/* Room for the tokens of any piece of `size` bytes of content. */
NEVER_NULL DeflateToken *piece_tokens_new(uint64_t size);

/*
 * Reads a piece of at most `room` bytes of content. What a Piece cannot hold, such as bytes after
 * the last block, is an ERROR_FORMAT as damage is.
 */
MUST_CHECK bool piece_read(PieceReader *reader, uint64_t room, Piece *piece, Error *error);

/* How many code lengths an item of a header stands for. */
unsigned header_item_run(CodedSymbol item);
/* The item with `symbol` for `run` lengths, or for as near to that as it can. */
CodedSymbol header_item(unsigned symbol, unsigned run);

#endif
