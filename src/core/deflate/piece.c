#include "core/deflate/piece.h"

#include <string.h>

#include "core/base/arithmetic.h"
#include "core/base/memory.h"
#include "core/delta/bytes.h"

enum {
    NO_SYMBOL = HUFFMAN_MAX_SYMBOLS,
    TOKEN_BITS = 48, /* the most that one takes */
};

static const struct {
    uint8_t least, extra_bits;
} runs[] = {{3, 2}, {3, 3}, {11, 7}}; /* from REPEAT_LAST on */

unsigned header_item_run(CodedSymbol item)
{
    return item.symbol < REPEAT_LAST ? 1 : runs[item.symbol - REPEAT_LAST].least + item.extra;
}

CodedSymbol header_item(unsigned symbol, unsigned run)
{
    if (symbol < REPEAT_LAST)
        return (CodedSymbol){.symbol = symbol};
    const unsigned least = runs[symbol - REPEAT_LAST].least;
    const unsigned bits = runs[symbol - REPEAT_LAST].extra_bits;
    return (CodedSymbol){symbol, MIN(MAX(run, least) - least, (1U << bits) - 1), bits};
}

DeflateToken *piece_tokens_new(uint64_t size)
{
    return memory_resize(NULL, (size_t)MIN(size + 1, PIECE_TOKENS), sizeof(DeflateToken));
}

static void read_input(PieceReader *reader)
{
    const uint64_t size = reader->stream->size, start = reader->offset;
    const size_t step = (size_t)MIN(size - MIN(size, start), sizeof reader->input);
    memset(reader->input + step, 0, sizeof reader->input - step);
    if (step > 0 && !reader->failed)
        reader->failed = !source_read(reader->stream, start, reader->input, step, reader->error);
    reader->input_start = start;
    reader->input_stop = start + sizeof reader->input;
}

/* Afterwards there are more than TOKEN_BITS. */
static inline void fill(PieceReader *reader)
{
    if (reader->offset + 8 > reader->input_stop)
        read_input(reader);
    reader->bits |= bytes_load64(reader->input + (reader->offset - reader->input_start))
                    << reader->bit_count;
    reader->offset += (63 - reader->bit_count) / 8;
    reader->bit_count |= 56;
}

static inline unsigned take_bits(PieceReader *reader, unsigned count)
{
    const unsigned value = (unsigned)reader->bits & ((1U << count) - 1);
    reader->bits >>= count;
    reader->bit_count -= count;
    return value;
}

static unsigned read_bits(PieceReader *reader, unsigned count)
{
    fill(reader);
    return take_bits(reader, count);
}

/* Of the first byte that is wholly unread. */
static uint64_t offset_reached(const PieceReader *reader)
{
    return reader->offset - reader->bit_count / 8;
}

/* False if the code has more words than there is room for. */
static bool make_table(WordTable *table, HuffmanCode *code)
{
    memset(table, 0, sizeof *table);
    huffman_assign_words(code);
    unsigned next[HUFFMAN_MAX_BITS + 2] = {0}, space = 0;
    for (unsigned symbol = 0; symbol < code->count; symbol++)
        table->of_length[code->lengths[symbol]]++;
    for (unsigned length = 1; length <= HUFFMAN_MAX_BITS; length++) {
        next[length + 1] = next[length] + table->of_length[length];
        space = 2 * space + table->of_length[length];
    }
    for (unsigned symbol = 0; symbol < code->count; symbol++) {
        const unsigned length = code->lengths[symbol];
        if (length == 0)
            continue;
        table->in_order[next[length]++] = (uint16_t)symbol;
        for (unsigned i = code->words[symbol]; length <= QUICK_BITS && i < 1U << QUICK_BITS;
             i += 1U << length)
            table->quick[i] = (uint16_t)(symbol << 4 | length);
    }
    return space <= 1U << HUFFMAN_MAX_BITS;
}

static unsigned take_long_symbol(PieceReader *reader, const WordTable *table)
{
    unsigned rank = 0, passed = 0;
    for (unsigned length = 1; length <= HUFFMAN_MAX_BITS; length++) {
        rank = 2 * rank + take_bits(reader, 1);
        if (rank < table->of_length[length])
            return table->in_order[passed + rank];
        rank -= table->of_length[length];
        passed += table->of_length[length];
    }
    return NO_SYMBOL;
}

static inline unsigned take_symbol(PieceReader *reader, const WordTable *table)
{
    const unsigned entry = table->quick[reader->bits % (1U << QUICK_BITS)];
    if (entry == 0)
        return take_long_symbol(reader, table);
    take_bits(reader, entry & 15);
    return entry >> 4;
}

/* The reverse of deflate_code_number. */
static inline unsigned take_number(PieceReader *reader, unsigned symbol, unsigned precision)
{
    const unsigned extra_bits = MAX(symbol >> precision, 1U) - 1;
    return (symbol - (extra_bits << precision)) << extra_bits | take_bits(reader, extra_bits);
}

static bool read_lengths(PieceReader *reader, BlockHeader *header, uint8_t *lengths, unsigned total)
{
    header->count = 0;
    for (unsigned at = 0; at < total;) {
        fill(reader);
        const unsigned symbol = take_symbol(reader, &reader->main);
        if (symbol == NO_SYMBOL || (symbol == REPEAT_LAST && at == 0))
            return false;
        CodedSymbol item = header_item(symbol, 0);
        item.extra = take_bits(reader, item.extra_bits);
        const unsigned run = header_item_run(item);
        if (run > total - at)
            return false;
        memset(lengths + at,
               symbol < REPEAT_LAST    ? (int)symbol
               : symbol == REPEAT_LAST ? lengths[at - 1]
                                       : 0,
               run);
        header->items[header->count++] = item;
        at += run;
    }
    return true;
}

static bool read_header(PieceReader *reader, BlockHeader *header, BlockCodes *codes)
{
    codes->main = (HuffmanCode){.count = FIRST_LENGTH_SYMBOL + read_bits(reader, 5)};
    codes->distance = (HuffmanCode){.count = 1 + read_bits(reader, 5)};
    header->lengths_sent = 4 + read_bits(reader, 4);
    header->code = (HuffmanCode){.count = HEADER_SYMBOLS};
    for (unsigned i = 0; i < header->lengths_sent; i++)
        header->code.lengths[deflate_header_order[i]] = (uint8_t)read_bits(reader, 3);
    uint8_t lengths[MAIN_SYMBOLS + DISTANCE_SYMBOLS] = {0};
    if (codes->main.count > MAIN_SYMBOLS || codes->distance.count > DISTANCE_SYMBOLS ||
        !make_table(&reader->main, &header->code) ||
        !read_lengths(reader, header, lengths, codes->main.count + codes->distance.count))
        return false;
    memcpy(codes->main.lengths, lengths, codes->main.count);
    memcpy(codes->distance.lengths, lengths + codes->main.count, codes->distance.count);
    return true;
}

static bool read_stored(PieceReader *reader, Piece *piece)
{
    piece->form.padding = take_bits(reader, reader->bit_count % 8);
    piece->size = read_bits(reader, 16);
    const unsigned complement = read_bits(reader, 16);
    reader->offset = offset_reached(reader) + piece->size;
    reader->bits = reader->bit_count = 0;
    reader->input_stop = 0;
    return (piece->size ^ complement) == UINT16_MAX;
}

static bool start_block(PieceReader *reader, Piece *piece)
{
    BlockForm *form = &piece->form;
    reader->is_last = read_bits(reader, 1);
    form->kind = (BlockKind)read_bits(reader, 2);
    if (form->kind == BLOCK_STORED)
        return read_stored(reader, piece);
    if (form->kind == BLOCK_FIXED)
        deflate_fixed_codes(&form->codes);
    else if (form->kind != BLOCK_DYNAMIC || !read_header(reader, &form->header, &form->codes))
        return false;
    reader->in_block = true;
    return make_table(&reader->main, &form->codes.main) &&
           make_table(&reader->distance, &form->codes.distance);
}

static inline bool take_match(PieceReader *reader, unsigned symbol, DeflateToken *token)
{
    unsigned length = MATCH_MAX;
    if (symbol != LONGEST_LENGTH_SYMBOL) {
        if (symbol > LONGEST_LENGTH_SYMBOL)
            return false;
        length = MATCH_MIN + take_number(reader, symbol - FIRST_LENGTH_SYMBOL, 2);
        if (length == MATCH_MAX) /* a second spelling, which RFC 1951 does not list */
            return false;
    }
    const unsigned slot = take_symbol(reader, &reader->distance);
    if (slot >= DISTANCE_SYMBOLS)
        return false;
    *token = (DeflateToken){(uint16_t)(1 + take_number(reader, slot, 1)), (uint16_t)length};
    return true;
}

static bool read_tokens(PieceReader *reader, uint64_t room, Piece *piece)
{
    while (piece->count < PIECE_TOKENS && piece->size <= room) {
        fill(reader);
        const unsigned symbol = take_symbol(reader, &reader->main);
        if (symbol == END_OF_BLOCK) {
            reader->in_block = false;
            break;
        }
        DeflateToken token = {.value = (uint16_t)symbol};
        if (symbol > END_OF_BLOCK && !take_match(reader, symbol, &token))
            return false;
        piece->tokens[piece->count++] = token;
        piece->size += deflate_token_size(token);
    }
    return true;
}

bool piece_read(PieceReader *reader, uint64_t room, Piece *piece, Error *error)
{
    reader->error = error;
    piece->count = piece->size = 0;
    bool ok = (reader->in_block || start_block(reader, piece)) &&
              (!reader->in_block || read_tokens(reader, room, piece)) && piece->size <= room &&
              offset_reached(reader) <= reader->stream->size;
    piece->is_last = reader->is_last;
    piece->goes_on = reader->in_block;
    if (ok && piece->is_last && !piece->goes_on) {
        piece->end_padding = take_bits(reader, reader->bit_count % 8);
        ok = offset_reached(reader) == reader->stream->size && piece->size == room;
    }
    return !reader->failed &&
           (ok || error_format(error, "%s: its deflate stream is irregular", reader->stream->name));
}
