/*
 * The coding is RFC 1951's. When a block is ripe, which kind it takes and how its header groups
 * runs match Zip 3.0 and gzip 1.12, and are derived from their trees.c; see infozip.h.
 */
#include "core/io/deflate_block.h"

#include "core/base/arithmetic.h"
#include "core/base/binary.h"

enum {
    BLOCK_STORED,
    BLOCK_FIXED,
    BLOCK_DYNAMIC
};

enum {
    END_OF_BLOCK = 256,
    FIRST_LENGTH_SYMBOL = 257,
    LONGEST_LENGTH_SYMBOL = 285,
    DISTANCE_SYMBOLS = 30,
    FIXED_DISTANCE_BITS = 5,
    RIPENESS_INTERVAL = 4096,
};

/* The alphabet in which a dynamic block's header gives the lengths of its two codes. */
enum {
    REPEAT_LAST = 16,
    FEW_ZEROS,
    MANY_ZEROS,
    HEADER_SYMBOLS,
    HEADER_MAX_BITS = 7
};

static const uint8_t header_order[HEADER_SYMBOLS] = {16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                                     11, 4,  12, 3, 13, 2, 14, 1, 15};

/* A symbol, and the plain bits that follow its word. */
typedef struct {
    unsigned symbol, extra, extra_bits;
} Coded;

typedef struct {
    uint32_t main[HUFFMAN_MAX_SYMBOLS], distance[DISTANCE_SYMBOLS];
} Uses;

typedef struct {
    HuffmanCode main, distance;
} Codes;

typedef struct {
    Coded items[HUFFMAN_MAX_SYMBOLS + DISTANCE_SYMBOLS];
    unsigned count;
    HuffmanCode code;
    unsigned lengths_sent; /* of `code`, in `header_order` */
    uint32_t bits;
} Header;

/* Each doubling of `number` is shared among 2^`precision` symbols. */
static Coded code_number(unsigned number, unsigned precision)
{
    const unsigned top_bit = 31 - (unsigned)__builtin_clz(number | 1U << precision);
    const unsigned extra_bits = top_bit - precision;
    return (Coded){(extra_bits << precision) + (number >> extra_bits),
                   number & ((1U << extra_bits) - 1), extra_bits};
}

static Coded code_distance(DeflateToken token)
{
    return code_number(token.distance - 1U, 1);
}

static inline Coded code_value(DeflateToken token)
{
    if (token.distance == 0)
        return (Coded){.symbol = token.value};
    if (token.value == MATCH_MAX)
        return (Coded){.symbol = LONGEST_LENGTH_SYMBOL};
    Coded coded = code_number((unsigned)token.value - MATCH_MIN, 2);
    coded.symbol += FIRST_LENGTH_SYMBOL;
    return coded;
}

void deflate_block_add(DeflateBlock *block, DeflateToken token)
{
    block->tokens[block->count++] = token;
    if (token.distance > 0) {
        block->matches++;
        block->distance_bits += FIXED_DISTANCE_BITS + code_distance(token).extra_bits;
    }
}

bool deflate_block_is_ripe(const DeflateBlock *block, uint32_t size)
{
    return block->count % RIPENESS_INTERVAL == 0 && block->matches < block->count / 2 &&
           block->count + block->distance_bits / 8 < size / 2;
}

static void put_bits(DeflateBlock *block, unsigned value, unsigned count)
{
    block->pending |= (uint64_t)value << block->pending_count;
    block->pending_count += count;
    if (block->pending_count >= 32) {
        binary_append_le(&block->out, 4, block->pending & UINT32_MAX);
        block->pending >>= 32;
        block->pending_count -= 32;
    }
}

static void pad_to_byte(DeflateBlock *block)
{
    for (unsigned done = 0; done < block->pending_count; done += 8)
        buffer_append_byte(&block->out, (uint8_t)(block->pending >> done));
    block->pending = 0;
    block->pending_count = 0;
}

static void put_coded(DeflateBlock *block, const HuffmanCode *code, Coded coded)
{
    const unsigned length = code->lengths[coded.symbol];
    put_bits(block, code->words[coded.symbol] | coded.extra << length, length + coded.extra_bits);
}

static void put_tokens(DeflateBlock *block, const Codes *codes)
{
    for (uint32_t i = 0; i < block->count; i++) {
        const DeflateToken token = block->tokens[i];
        put_coded(block, &codes->main, code_value(token));
        if (token.distance > 0)
            put_coded(block, &codes->distance, code_distance(token));
    }
    put_coded(block, &codes->main, (Coded){.symbol = END_OF_BLOCK});
}

/* Returns the number of extra bits, which no choice of code changes. */
static uint32_t count_uses(const DeflateBlock *block, Uses *uses)
{
    uint32_t extra_bits = 0;
    *uses = (Uses){.main[END_OF_BLOCK] = 1};
    for (uint32_t i = 0; i < block->count; i++) {
        const Coded value = code_value(block->tokens[i]);
        uses->main[value.symbol]++;
        if (block->tokens[i].distance > 0) {
            const Coded distance = code_distance(block->tokens[i]);
            uses->distance[distance.symbol]++;
            extra_bits += value.extra_bits + distance.extra_bits;
        }
    }
    return extra_bits;
}

/* Describes `run` words in a row that have the same `length`. */
static void describe_run(Header *header, unsigned length, unsigned run)
{
    if (length > 0) {
        header->items[header->count++] = (Coded){.symbol = length};
        run--;
    }
    while (run >= 3) {
        const unsigned step = MIN(run, length > 0 ? 6U : 138U);
        header->items[header->count++] = length > 0   ? (Coded){REPEAT_LAST, step - 3, 2}
                                         : step <= 10 ? (Coded){FEW_ZEROS, step - 3, 3}
                                                      : (Coded){MANY_ZEROS, step - 11, 7};
        run -= step;
    }
    for (; run > 0; run--)
        header->items[header->count++] = (Coded){.symbol = length};
}

static void describe_code(Header *header, const HuffmanCode *code)
{
    for (unsigned start = 0, stop = 0; start < code->count; start = stop) {
        while (stop < code->count && code->lengths[stop] == code->lengths[start])
            stop++;
        describe_run(header, code->lengths[start], stop - start);
    }
}

static void plan_header(Header *header, const Codes *codes)
{
    *header = (Header){.lengths_sent = HEADER_SYMBOLS};
    describe_code(header, &codes->main);
    describe_code(header, &codes->distance);
    uint32_t uses[HEADER_SYMBOLS] = {0};
    for (unsigned i = 0; i < header->count; i++) {
        uses[header->items[i].symbol]++;
        header->bits += header->items[i].extra_bits;
    }
    huffman_build(&header->code, uses, HEADER_SYMBOLS, HEADER_MAX_BITS);
    while (header->lengths_sent > 4 &&
           header->code.lengths[header_order[header->lengths_sent - 1]] == 0)
        header->lengths_sent--;
    header->bits += 5 + 5 + 4 + 3 * header->lengths_sent + huffman_cost(&header->code, uses);
}

static void put_header(DeflateBlock *block, const Header *header, const Codes *codes)
{
    put_bits(block, codes->main.count - FIRST_LENGTH_SYMBOL, 5);
    put_bits(block, codes->distance.count - 1, 5);
    put_bits(block, header->lengths_sent - 4, 4);
    for (unsigned i = 0; i < header->lengths_sent; i++)
        put_bits(block, header->code.lengths[header_order[i]], 3);
    for (unsigned i = 0; i < header->count; i++)
        put_coded(block, &header->code, header->items[i]);
}

static void put_stored(DeflateBlock *block, const uint8_t *plain, uint32_t size)
{
    pad_to_byte(block);
    binary_append_le(&block->out, 2, size);
    binary_append_le(&block->out, 2, size ^ UINT16_MAX);
    buffer_append(&block->out, plain, size);
}

static void make_fixed_codes(Codes *codes)
{
    *codes = (Codes){.main.count = HUFFMAN_MAX_SYMBOLS, .distance.count = DISTANCE_SYMBOLS};
    for (unsigned symbol = 0; symbol < HUFFMAN_MAX_SYMBOLS; symbol++)
        codes->main.lengths[symbol] = symbol < 144 || symbol >= 280 ? 8 : symbol < 256 ? 9 : 7;
    for (unsigned symbol = 0; symbol < DISTANCE_SYMBOLS; symbol++)
        codes->distance.lengths[symbol] = FIXED_DISTANCE_BITS;
    huffman_assign_words(&codes->main);
    huffman_assign_words(&codes->distance);
}

/* The kinds of block are compared in whole bytes, with the three bits that start each. */
static uint32_t coded_size(const Codes *codes, const Uses *uses, uint32_t other_bits)
{
    const uint32_t words =
        huffman_cost(&codes->main, uses->main) + huffman_cost(&codes->distance, uses->distance);
    return (3 + other_bits + words + 7) / 8;
}

void deflate_block_end(DeflateBlock *block, const uint8_t *plain, uint32_t size, bool is_last)
{
    Uses uses;
    Codes fixed, dynamic;
    Header header;
    const uint32_t extra_bits = count_uses(block, &uses);
    make_fixed_codes(&fixed);
    huffman_build(&dynamic.main, uses.main, HUFFMAN_MAX_SYMBOLS, HUFFMAN_MAX_BITS);
    huffman_build(&dynamic.distance, uses.distance, DISTANCE_SYMBOLS, HUFFMAN_MAX_BITS);
    plan_header(&header, &dynamic);
    const uint32_t fixed_size = coded_size(&fixed, &uses, extra_bits);
    const uint32_t dynamic_size = coded_size(&dynamic, &uses, extra_bits + header.bits);

    put_bits(block, is_last, 1);
    if (plain && size <= UINT16_MAX && size + 4 <= MIN(fixed_size, dynamic_size)) {
        put_bits(block, BLOCK_STORED, 2);
        put_stored(block, plain, size);
    } else if (fixed_size <= dynamic_size) {
        put_bits(block, BLOCK_FIXED, 2);
        put_tokens(block, &fixed);
    } else {
        put_bits(block, BLOCK_DYNAMIC, 2);
        put_header(block, &header, &dynamic);
        put_tokens(block, &dynamic);
    }
    if (is_last)
        pad_to_byte(block);
    block->count = block->matches = block->distance_bits = 0;
}
