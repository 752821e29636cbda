/*
 * The coding is RFC 1951's. When a block is ripe, which kind it takes and how its header groups
 * runs match Zip 3.0 and gzip 1.12, and are derived from their trees.c; see infozip.h.
 */
#include "core/io/deflate_block.h"

#include "core/base/arithmetic.h"
#include "core/base/binary.h"

enum {
    FIXED_DISTANCE_BITS = 5,
    RIPENESS_INTERVAL = 4096,
    HEADER_MAX_BITS = 7
};

const uint8_t deflate_header_order[HEADER_SYMBOLS] = {16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                                      11, 4,  12, 3, 13, 2, 14, 1, 15};

void deflate_block_add(DeflateBlock *block, DeflateToken token)
{
    block->tokens[block->count++] = token;
    if (token.distance > 0) {
        block->matches++;
        block->distance_bits += FIXED_DISTANCE_BITS + deflate_code_distance(token).extra_bits;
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

void deflate_block_pad(DeflateBlock *block, unsigned padding)
{
    block->pending |= (uint64_t)padding << block->pending_count;
    for (unsigned done = 0; done < block->pending_count; done += 8)
        buffer_append_byte(&block->out, (uint8_t)(block->pending >> done));
    block->pending = 0;
    block->pending_count = 0;
}

static void put_coded(DeflateBlock *block, const HuffmanCode *code, CodedSymbol coded)
{
    const unsigned length = code->lengths[coded.symbol];
    put_bits(block, code->words[coded.symbol] | coded.extra << length, length + coded.extra_bits);
}

static void put_tokens(DeflateBlock *block, const BlockCodes *codes)
{
    for (uint32_t i = 0; i < block->count; i++) {
        const DeflateToken token = block->tokens[i];
        put_coded(block, &codes->main, deflate_code_value(token));
        if (token.distance > 0)
            put_coded(block, &codes->distance, deflate_code_distance(token));
    }
}

/* Returns the number of extra bits, which no choice of code changes. */
static uint32_t count_uses(const DeflateBlock *block, BlockUses *uses)
{
    uint32_t extra_bits = 0;
    *uses = (BlockUses){.main[END_OF_BLOCK] = 1};
    for (uint32_t i = 0; i < block->count; i++) {
        const CodedSymbol value = deflate_code_value(block->tokens[i]);
        uses->main[value.symbol]++;
        if (block->tokens[i].distance > 0) {
            const CodedSymbol distance = deflate_code_distance(block->tokens[i]);
            uses->distance[distance.symbol]++;
            extra_bits += value.extra_bits + distance.extra_bits;
        }
    }
    return extra_bits;
}

/* Describes `run` words in a row that have the same `length`. */
static void describe_run(BlockHeader *header, unsigned length, unsigned run)
{
    if (length > 0) {
        header->items[header->count++] = (CodedSymbol){.symbol = length};
        run--;
    }
    while (run >= 3) {
        const unsigned step = MIN(run, length > 0 ? 6U : 138U);
        header->items[header->count++] = length > 0   ? (CodedSymbol){REPEAT_LAST, step - 3, 2}
                                         : step <= 10 ? (CodedSymbol){FEW_ZEROS, step - 3, 3}
                                                      : (CodedSymbol){MANY_ZEROS, step - 11, 7};
        run -= step;
    }
    for (; run > 0; run--)
        header->items[header->count++] = (CodedSymbol){.symbol = length};
}

static void describe_code(BlockHeader *header, const HuffmanCode *code)
{
    for (unsigned start = 0, stop = 0; start < code->count; start = stop) {
        while (stop < code->count && code->lengths[stop] == code->lengths[start])
            stop++;
        describe_run(header, code->lengths[start], stop - start);
    }
}

void deflate_header_choose_code(BlockHeader *header)
{
    uint32_t uses[HEADER_SYMBOLS] = {0};
    header->bits = 0;
    for (unsigned i = 0; i < header->count; i++) {
        uses[header->items[i].symbol]++;
        header->bits += header->items[i].extra_bits;
    }
    huffman_build(&header->code, uses, HEADER_SYMBOLS, HEADER_MAX_BITS);
    header->lengths_sent = deflate_header_lengths_needed(header);
    header->bits += 5 + 5 + 4 + 3 * header->lengths_sent + huffman_cost(&header->code, uses);
}

unsigned deflate_header_lengths_needed(const BlockHeader *header)
{
    unsigned count = HEADER_SYMBOLS;
    while (count > 4 && header->code.lengths[deflate_header_order[count - 1]] == 0)
        count--;
    return count;
}

static void plan_header(BlockHeader *header, const BlockCodes *codes)
{
    header->count = 0;
    describe_code(header, &codes->main);
    describe_code(header, &codes->distance);
    deflate_header_choose_code(header);
}

static void put_header(DeflateBlock *block, const BlockHeader *header, const BlockCodes *codes)
{
    put_bits(block, codes->main.count - FIRST_LENGTH_SYMBOL, 5);
    put_bits(block, codes->distance.count - 1, 5);
    put_bits(block, header->lengths_sent - 4, 4);
    for (unsigned i = 0; i < header->lengths_sent; i++)
        put_bits(block, header->code.lengths[deflate_header_order[i]], 3);
    for (unsigned i = 0; i < header->count; i++)
        put_coded(block, &header->code, header->items[i]);
}

static void put_stored(DeflateBlock *block, unsigned padding, const uint8_t *plain, uint32_t size)
{
    deflate_block_pad(block, padding);
    binary_append_le(&block->out, 2, size);
    binary_append_le(&block->out, 2, size ^ UINT16_MAX);
    buffer_append(&block->out, plain, size);
}

static void set_fixed_lengths(BlockCodes *codes)
{
    *codes = (BlockCodes){.main.count = HUFFMAN_MAX_SYMBOLS, .distance.count = DISTANCE_SYMBOLS};
    for (unsigned symbol = 0; symbol < HUFFMAN_MAX_SYMBOLS; symbol++)
        codes->main.lengths[symbol] = symbol < 144 || symbol >= 280 ? 8 : symbol < 256 ? 9 : 7;
    for (unsigned symbol = 0; symbol < DISTANCE_SYMBOLS; symbol++)
        codes->distance.lengths[symbol] = FIXED_DISTANCE_BITS;
}

void deflate_fixed_codes(BlockCodes *codes)
{
    set_fixed_lengths(codes);
    huffman_assign_words(&codes->main);
    huffman_assign_words(&codes->distance);
}

/* The kinds of block are compared in whole bytes, with the three bits that start each. */
static uint32_t coded_size(const BlockCodes *codes, const BlockUses *uses, uint32_t other_bits)
{
    const uint32_t words =
        huffman_cost(&codes->main, uses->main) + huffman_cost(&codes->distance, uses->distance);
    return (3 + other_bits + words + 7) / 8;
}

void deflate_block_plan(const DeflateBlock *block, bool may_store, uint32_t size, BlockForm *form,
                        BlockUses *uses)
{
    BlockCodes fixed, *dynamic = &form->codes;
    const uint32_t extra_bits = count_uses(block, uses);
    set_fixed_lengths(&fixed);
    huffman_build(&dynamic->main, uses->main, HUFFMAN_MAX_SYMBOLS, HUFFMAN_MAX_BITS);
    huffman_build(&dynamic->distance, uses->distance, DISTANCE_SYMBOLS, HUFFMAN_MAX_BITS);
    plan_header(&form->header, dynamic);
    const uint32_t fixed_size = coded_size(&fixed, uses, extra_bits);
    const uint32_t dynamic_size = coded_size(dynamic, uses, extra_bits + form->header.bits);
    form->padding = 0;
    if (may_store && size <= UINT16_MAX && size + 4 <= MIN(fixed_size, dynamic_size))
        form->kind = BLOCK_STORED;
    else
        form->kind = fixed_size <= dynamic_size ? BLOCK_FIXED : BLOCK_DYNAMIC;
}

void deflate_block_put_start(DeflateBlock *block, const BlockForm *form, bool is_last)
{
    put_bits(block, is_last, 1);
    put_bits(block, form->kind, 2);
    if (form->kind == BLOCK_DYNAMIC)
        put_header(block, &form->header, &form->codes);
}

void deflate_block_put_body(DeflateBlock *block, const BlockForm *form, const uint8_t *plain,
                            uint32_t size, bool ends)
{
    if (form->kind == BLOCK_STORED) {
        put_stored(block, form->padding, plain, size);
        return;
    }
    BlockCodes fixed;
    const BlockCodes *codes = &form->codes;
    if (form->kind == BLOCK_FIXED) {
        deflate_fixed_codes(&fixed);
        codes = &fixed;
    }
    put_tokens(block, codes);
    if (ends)
        put_coded(block, &codes->main, (CodedSymbol){.symbol = END_OF_BLOCK});
}

void deflate_block_end(DeflateBlock *block, const uint8_t *plain, uint32_t size, bool is_last)
{
    BlockUses uses;
    BlockForm form;
    deflate_block_plan(block, plain != NULL, size, &form, &uses);
    deflate_block_put_start(block, &form, is_last);
    deflate_block_put_body(block, &form, plain, size, true);
    if (is_last)
        deflate_block_pad(block, 0);
    deflate_block_clear(block);
}
