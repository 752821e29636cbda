#include "io/huffman.h"

#include <stdbool.h>
#include <sys/param.h>

enum {
    MAX_NODES = 2 * HUFFMAN_MAX_SYMBOLS
};

typedef struct {
    uint32_t weight;
    unsigned height, parent;
} Node;

/*
 * A leaf is numbered as its symbol, and branches follow. Equal nodes leave the heap in an order
 * that depends on its exact moves, and that order decides the output.
 */
typedef struct {
    Node nodes[MAX_NODES];
    unsigned heap[HUFFMAN_MAX_SYMBOLS], heap_size;
    unsigned joined[MAX_NODES], joined_count; /* all but the root, lightest first */
} Forest;

static bool may_precede(const Forest *forest, unsigned left, unsigned right)
{
    const Node *a = &forest->nodes[left], *b = &forest->nodes[right];
    return a->weight != b->weight ? a->weight < b->weight : a->height <= b->height;
}

/* Puts `node` at `place` in the heap, or as far below it as it belongs. */
static void sift_down(Forest *forest, unsigned place, unsigned node)
{
    unsigned *heap = forest->heap;
    for (unsigned child = 2 * place + 1; child < forest->heap_size; child = 2 * place + 1) {
        if (child + 1 < forest->heap_size && may_precede(forest, heap[child + 1], heap[child]))
            child++;
        if (may_precede(forest, node, heap[child]))
            break;
        heap[place] = heap[child];
        place = child;
    }
    heap[place] = node;
}

static void plant(Forest *forest, unsigned symbol, uint32_t weight)
{
    forest->nodes[symbol].weight = weight;
    forest->heap[forest->heap_size++] = symbol;
}

/* Returns one more than the highest symbol planted. */
static unsigned plant_leaves(Forest *forest, const uint32_t *uses, unsigned symbols)
{
    unsigned count = 0;
    for (unsigned symbol = 0; symbol < symbols; symbol++) {
        if (uses[symbol] > 0) {
            plant(forest, symbol, uses[symbol]);
            count = symbol + 1;
        }
    }
    while (forest->heap_size < 2)
        plant(forest, count <= 2 ? count++ : 0, 1);
    for (unsigned place = forest->heap_size / 2; place-- > 0;)
        sift_down(forest, place, forest->heap[place]);
    return count;
}

static void join_all(Forest *forest, unsigned first_branch)
{
    for (unsigned branch = first_branch; forest->heap_size > 1; branch++) {
        const unsigned lightest = forest->heap[0];
        forest->heap_size--;
        sift_down(forest, 0, forest->heap[forest->heap_size]);
        const unsigned second = forest->heap[0];
        Node *a = &forest->nodes[lightest], *b = &forest->nodes[second];
        a->parent = b->parent = branch;
        forest->nodes[branch] =
            (Node){.weight = a->weight + b->weight, .height = MAX(a->height, b->height) + 1};
        forest->joined[forest->joined_count++] = lightest;
        forest->joined[forest->joined_count++] = second;
        sift_down(forest, 0, branch);
    }
}

/* Makes room for `too_deep` nodes by lengthening other words, then deals the lengths anew. */
static void limit_lengths(HuffmanCode *code, const Forest *forest, unsigned too_deep,
                          unsigned max_bits)
{
    unsigned with_length[HUFFMAN_MAX_BITS + 1] = {0};
    for (unsigned symbol = 0; symbol < code->count; symbol++)
        with_length[code->lengths[symbol]]++;
    for (unsigned moved = 0; moved < too_deep; moved += 2) {
        unsigned length = max_bits - 1;
        while (with_length[length] == 0)
            length--;
        with_length[length]--;
        with_length[length + 1] += 2;
        with_length[max_bits]--;
    }
    unsigned length = max_bits;
    for (unsigned i = 0; i < forest->joined_count; i++) {
        if (forest->joined[i] >= code->count)
            continue;
        while (with_length[length] == 0)
            length--;
        with_length[length]--;
        code->lengths[forest->joined[i]] = (uint8_t)length;
    }
}

void huffman_build(HuffmanCode *code, const uint32_t *uses, unsigned symbols, unsigned max_bits)
{
    Forest forest = {0};
    *code = (HuffmanCode){.count = plant_leaves(&forest, uses, symbols)};
    join_all(&forest, code->count);
    unsigned depths[MAX_NODES] = {0}, too_deep = 0;
    for (unsigned i = forest.joined_count; i-- > 0;) {
        const unsigned node = forest.joined[i];
        depths[node] = depths[forest.nodes[node].parent] + 1;
        too_deep += depths[node] > max_bits;
        if (node < code->count)
            code->lengths[node] = (uint8_t)MIN(depths[node], max_bits);
    }
    if (too_deep > 0)
        limit_lengths(code, &forest, too_deep, max_bits);
    huffman_assign_words(code);
}

void huffman_assign_words(HuffmanCode *code)
{
    unsigned next = 0;
    for (unsigned length = 1; length <= HUFFMAN_MAX_BITS; length++, next *= 2) {
        for (unsigned symbol = 0; symbol < code->count; symbol++) {
            if (code->lengths[symbol] != length)
                continue;
            unsigned reversed = 0;
            for (unsigned bit = 0; bit < length; bit++)
                reversed = reversed << 1 | (next >> bit & 1);
            code->words[symbol] = (uint16_t)reversed;
            next++;
        }
    }
}

uint32_t huffman_cost(const HuffmanCode *code, const uint32_t *uses)
{
    uint32_t bits = 0;
    for (unsigned symbol = 0; symbol < code->count; symbol++)
        bits += uses[symbol] * code->lengths[symbol];
    return bits;
}
