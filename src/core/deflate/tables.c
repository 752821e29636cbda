#include "core/deflate/tables.h"

#include "core/base/arithmetic.h"
#include "core/deflate/piece.h"

enum {
    USE_GROUPS = 64,
    LONGEST_HEADER_WORD = 7,
};

typedef enum {
    ALPHABET_MAIN,
    ALPHABET_DISTANCE,
    ALPHABET_HEADER
} Alphabet;

static const struct {
    unsigned symbols, fewest_sent;
} alphabets[] = {{MAIN_SYMBOLS, FIRST_LENGTH_SYMBOL}, {DISTANCE_SYMBOLS, 1}, {HEADER_SYMBOLS, 0}};

static bool lengths_equal(const HuffmanCode *left, const HuffmanCode *right)
{
    return memcmp(left->lengths, right->lengths, sizeof left->lengths) == 0;
}

bool tables_equal(const BlockForm *left, const BlockForm *right)
{
    const BlockHeader *one = &left->header, *other = &right->header;
    return left->codes.main.count == right->codes.main.count &&
           left->codes.distance.count == right->codes.distance.count &&
           lengths_equal(&left->codes.main, &right->codes.main) &&
           lengths_equal(&left->codes.distance, &right->codes.distance) &&
           lengths_equal(&one->code, &other->code) && one->lengths_sent == other->lengths_sent &&
           one->count == other->count &&
           memcmp(one->items, other->items, one->count * sizeof *one->items) == 0;
}

/* Encoders differ in how they order symbols that are used equally often, so those form a group. */
static void code_lengths(Corrections *corrections, Alphabet alphabet, const uint32_t *uses,
                         const HuffmanCode *actual, HuffmanCode *code)
{
    if (!corrections_miss(corrections, ASK_CODE, alphabet, !lengths_equal(actual, code)))
        return;
    uint8_t last_in_group[USE_GROUPS] = {0};
    unsigned before = 0, before_expected = 0;
    for (unsigned symbol = 0; symbol < alphabets[alphabet].symbols; symbol++) {
        const unsigned expected = code->lengths[symbol];
        const unsigned group = uses ? MIN(uses[symbol], USE_GROUPS - 1) : 0;
        const unsigned peer = last_in_group[group];
        unsigned node = 1;
        for (unsigned bit = 4; bit-- > 0;) {
            /* Without counts, the prediction is only the last block's. With them, a match is usual.
             */
            const unsigned length =
                uses ? actual->lengths[symbol] ^ expected : actual->lengths[symbol];
            const uint32_t common = node << 2 | alphabet;
            const uint32_t contexts[MIXED_CONTEXTS] = {
                common | expected << 8 | peer << 16,
                common | group << 8 | (uses ? peer ^ expected : expected) << 16,
                common | (uses ? 0 : symbol + 1) << 8 | (uint32_t)(expected == 0) << 20,
                common | expected << 8 | (before - before_expected + 16) << 16,
                common | (uses ? expected : before) << 8,
            };
            node = 2 * node + corrections_mixed(corrections, ASK_CODE, contexts, length >> bit & 1);
        }
        before = (node - 16) ^ (uses ? expected : 0);
        before_expected = expected;
        code->lengths[symbol] = last_in_group[group] = (uint8_t)before;
    }
}

static bool code_alphabet(Corrections *corrections, Alphabet alphabet, const uint32_t *uses,
                          const HuffmanCode *actual, HuffmanCode *code)
{
    code_lengths(corrections, alphabet, uses, actual, code);
    unsigned needed = alphabets[alphabet].symbols;
    while (needed > alphabets[alphabet].fewest_sent && code->lengths[needed - 1] == 0)
        needed--;
    code->count = corrections_value(corrections, ASK_CODE_COUNT, alphabet, needed, actual->count);
    if (code->count < needed || code->count > alphabets[alphabet].symbols)
        return false;
    huffman_assign_words(code);
    return true;
}

/* The lengths of both codes, as a header sends them. */
typedef struct {
    uint8_t of[MAIN_SYMBOLS + DISTANCE_SYMBOLS];
    unsigned main_count, count;
} Lengths;

static unsigned run_at(const Lengths *lengths, unsigned at, unsigned stop)
{
    unsigned run = 1;
    while (at + run < stop && lengths->of[at + run] == lengths->of[at])
        run++;
    return run;
}

/* As zlib does it, whose runs do not cross from one code to the other. */
static CodedSymbol predict_item(const Lengths *lengths, unsigned at)
{
    const unsigned length = lengths->of[at];
    const unsigned run =
        run_at(lengths, at, at < lengths->main_count ? lengths->main_count : lengths->count);
    if (run >= 3 && length == 0)
        return header_item(run > 10 ? MANY_ZEROS : FEW_ZEROS, run);
    const bool repeats = at != 0 && at != lengths->main_count && lengths->of[at - 1] == length;
    return header_item(run >= 3 && repeats ? REPEAT_LAST : length, run);
}

static CodedSymbol code_item(Corrections *corrections, const Lengths *lengths, unsigned at,
                             CodedSymbol actual)
{
    const CodedSymbol expected = predict_item(lengths, at);
    const unsigned run = run_at(lengths, at, lengths->count);
    const unsigned context = expected.symbol >= REPEAT_LAST ? expected.symbol - REPEAT_LAST
                             : run >= 3                     ? 3
                                                            : 4;
    if (!corrections_miss(corrections, ASK_ITEM, context,
                          actual.symbol != expected.symbol || actual.extra != expected.extra))
        return expected;
    const unsigned kind = corrections_number(
        corrections, ASK_ITEM, actual.symbol < REPEAT_LAST ? 0 : actual.symbol - REPEAT_LAST + 1);
    if (kind == 0)
        return header_item(lengths->of[at], 1);
    CodedSymbol item = header_item(MIN(REPEAT_LAST + kind - 1, MANY_ZEROS), run);
    const unsigned fewer = corrections_number(corrections, ASK_RUN, item.extra - actual.extra);
    item.extra -= MIN(fewer, item.extra);
    return item;
}

static bool code_header(Corrections *corrections, const BlockHeader *actual, BlockForm *form)
{
    const BlockCodes *codes = &form->codes;
    BlockHeader *header = &form->header;
    Lengths lengths = {.main_count = codes->main.count,
                       .count = codes->main.count + codes->distance.count};
    memcpy(lengths.of, codes->main.lengths, codes->main.count);
    memcpy(lengths.of + codes->main.count, codes->distance.lengths, codes->distance.count);
    uint32_t uses[HEADER_SYMBOLS] = {0};
    header->count = 0;
    for (unsigned at = 0; at < lengths.count; header->count++) {
        const CodedSymbol item = code_item(corrections, &lengths, at, actual->items[header->count]);
        header->items[header->count] = item;
        uses[item.symbol]++;
        at += header_item_run(item);
    }
    deflate_header_choose_code(header);
    code_lengths(corrections, ALPHABET_HEADER, uses, &actual->code, &header->code);
    for (unsigned symbol = 0; symbol < HEADER_SYMBOLS; symbol++)
        if (header->code.lengths[symbol] > LONGEST_HEADER_WORD)
            return false;
    header->code.count = HEADER_SYMBOLS;
    huffman_assign_words(&header->code);
    const unsigned needed = deflate_header_lengths_needed(header);
    header->lengths_sent = corrections_value(corrections, ASK_CODE_COUNT, ALPHABET_HEADER, needed,
                                             actual->lengths_sent);
    return header->lengths_sent >= needed && header->lengths_sent <= HEADER_SYMBOLS;
}

bool tables_code(Corrections *corrections, const BlockUses *uses, const BlockForm *actual,
                 BlockForm *form)
{
    return code_alphabet(corrections, ALPHABET_MAIN, uses ? uses->main : NULL, &actual->codes.main,
                         &form->codes.main) &&
           code_alphabet(corrections, ALPHABET_DISTANCE, uses ? uses->distance : NULL,
                         &actual->codes.distance, &form->codes.distance) &&
           code_header(corrections, &actual->header, form);
}
