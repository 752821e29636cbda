/*
 * Gives the lengths that Zip 3.0 and gzip 1.12 give. The order among equals, the partner of a lone
 * symbol and the lengths of a limited code are derived from their trees.c; see infozip.h.
 */
#include "core/io/huffman.h"

#include <stdbool.h>

#include "core/base/arithmetic.h"

/*
 * A subtree in one number: from the top, its weight, its height and its name. A symbol is its own
 * name, and the Nth merge is named FIRST_MERGE + N.
 */
typedef uint64_t Subtree;

enum {
    HEIGHT_SHIFT = 16,
    WEIGHT_SHIFT = 32,
    FIRST_MERGE = HUFFMAN_MAX_SYMBOLS,
    NAMES = 2 * HUFFMAN_MAX_SYMBOLS
};

/* The symbols in the order of their merging, and how deep each lies in the unlimited tree. */
typedef struct {
    unsigned count;
    uint16_t symbols[HUFFMAN_MAX_SYMBOLS];
    uint16_t depth_of[NAMES];
} Ranking;

static uint64_t rank_of(Subtree subtree)
{
    return subtree >> HEIGHT_SHIFT;
}

static Subtree merge(Subtree a, Subtree b, unsigned name)
{
    const uint64_t weight = (a >> WEIGHT_SHIFT) + (b >> WEIGHT_SHIFT);
    const uint64_t height = MAX((uint16_t)rank_of(a), (uint16_t)rank_of(b)) + 1U;
    return weight << WEIGHT_SHIFT | height << HEIGHT_SHIFT | name;
}

/*
 * Restores a binary min-heap below `top`. Which of two equal subtrees comes out first shows in the
 * output, so no other queue will do: of equal children the right one rises, and none passes its
 * equal.
 */
static void settle(Subtree *heap, unsigned size, unsigned top)
{
    const Subtree sinking = heap[top];
    for (unsigned left; (left = 2 * top + 1) < size;) {
        const unsigned right = MIN(left + 1, size - 1);
        const unsigned least = rank_of(heap[left]) < rank_of(heap[right]) ? left : right;
        if (rank_of(heap[least]) >= rank_of(sinking))
            break;
        heap[top] = heap[least];
        top = least;
    }
    heap[top] = sinking;
}

/* Huffman's algorithm on two or more leaves, which it uses up. */
static void rank_symbols(Ranking *ranking, Subtree *leaves, unsigned count)
{
    uint16_t parts[NAMES]; /* merge N is made of 2N and 2N + 1 */
    unsigned taken = 0;
    for (unsigned top = count / 2; top-- > 0;)
        settle(leaves, count, top);
    for (unsigned size = count - 1; size > 0; size--, taken += 2) {
        const Subtree first = leaves[0];
        leaves[0] = leaves[size];
        settle(leaves, size, 0);
        parts[taken] = (uint16_t)first;
        parts[taken + 1] = (uint16_t)leaves[0];
        leaves[0] = merge(first, leaves[0], FIRST_MERGE + taken / 2);
        settle(leaves, size, 0);
    }
    *ranking = (Ranking){.count = count};
    while (taken-- > 0) {
        const uint16_t name = parts[taken];
        ranking->depth_of[name] = (uint16_t)(ranking->depth_of[FIRST_MERGE + taken / 2] + 1);
        if (name < FIRST_MERGE)
            ranking->symbols[--count] = name;
    }
}

/*
 * Shares out the code space, counted in words of `max_bits`, from the last symbol merged to the
 * first. They take the tree's depths, least first, while that leaves a word for each that waits.
 * From then on each takes the shortest word that does, and none shorter than the one before.
 */
static void ration_lengths(HuffmanCode *code, const Ranking *ranking, unsigned max_bits)
{
    unsigned at_depth[HUFFMAN_MAX_BITS + 1] = {0};
    for (unsigned i = 0; i < ranking->count; i++)
        at_depth[MIN(ranking->depth_of[ranking->symbols[i]], max_bits)]++;
    const unsigned whole = 1U << max_bits;
    unsigned space = whole, length = 1;
    bool is_scarce = false;
    for (unsigned waiting = ranking->count; waiting-- > 0;) {
        if (!is_scarce) {
            while (length < max_bits && at_depth[length] == 0)
                length++;
            at_depth[length]--;
        }
        for (; length < max_bits && (whole >> length) + waiting > space; length++)
            is_scarce = true;
        space -= whole >> length;
        code->lengths[ranking->symbols[waiting]] = (uint8_t)length;
    }
}

static void choose_lengths(HuffmanCode *code, Subtree *leaves, unsigned count, unsigned max_bits)
{
    Ranking ranking;
    rank_symbols(&ranking, leaves, count);
    unsigned deepest = 0;
    for (unsigned i = 0; i < count; i++) {
        const unsigned symbol = ranking.symbols[i];
        code->lengths[symbol] = (uint8_t)ranking.depth_of[symbol];
        deepest = MAX(deepest, ranking.depth_of[symbol]);
    }
    if (deepest > max_bits)
        ration_lengths(code, &ranking, max_bits);
}

void huffman_build(HuffmanCode *code, const uint32_t *uses, unsigned symbols, unsigned max_bits)
{
    Subtree leaves[HUFFMAN_MAX_SYMBOLS];
    unsigned count = 0, last = 0;
    for (unsigned symbol = 0; symbol < symbols; symbol++) {
        if (uses[symbol] > 0) {
            leaves[count++] = (Subtree)uses[symbol] << WEIGHT_SHIFT | symbol;
            last = symbol;
        }
    }
    *code = (HuffmanCode){.count = last + 1};
    if (count >= 2) {
        choose_lengths(code, leaves, count, max_bits);
    } else {
        /* A lone symbol, taken as 0 if there is none, shares the code with an unused one. */
        const unsigned partner = last < 2 ? last + 1 : 0;
        code->lengths[last] = code->lengths[partner] = 1;
        code->count = MAX(last, partner) + 1;
    }
    huffman_assign_words(code);
}

static unsigned reverse_bits(unsigned word, unsigned length)
{
    word = (word & 0x5555) << 1 | (word >> 1 & 0x5555);
    word = (word & 0x3333) << 2 | (word >> 2 & 0x3333);
    word = (word & 0x0f0f) << 4 | (word >> 4 & 0x0f0f);
    return ((word & 0xff) << 8 | word >> 8) >> (16 - length);
}

void huffman_assign_words(HuffmanCode *code)
{
    unsigned of_length[HUFFMAN_MAX_BITS + 1] = {0}, next[HUFFMAN_MAX_BITS + 1] = {0};
    for (unsigned symbol = 0; symbol < code->count; symbol++)
        of_length[code->lengths[symbol]]++;
    for (unsigned length = 1; length < HUFFMAN_MAX_BITS; length++)
        next[length + 1] = 2 * (next[length] + of_length[length]);
    for (unsigned symbol = 0; symbol < code->count; symbol++) {
        const unsigned length = code->lengths[symbol];
        code->words[symbol] = length > 0 ? (uint16_t)reverse_bits(next[length]++, length) : 0;
    }
}

uint32_t huffman_cost(const HuffmanCode *code, const uint32_t *uses)
{
    uint32_t bits = 0;
    for (unsigned symbol = 0; symbol < code->count; symbol++)
        bits += uses[symbol] * code->lengths[symbol];
    return bits;
}
