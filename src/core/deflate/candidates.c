#include "core/deflate/candidates.h"

#include "core/base/arithmetic.h"
#include "core/base/memory.h"

enum {
    RING = 2 * HISTORY_REACH, /* a place's number is its offset plus this, so 0 is out of reach */
    MOST_HASH_BITS = 16,
    LEAST_DEPTH = 16,
};

void candidates_start(CandidateFinder *finder, const History *history, uint32_t enough)
{
    const uint64_t places = history->size + 1;
    const unsigned bits = table_bits(places, MOST_HASH_BITS);
    *finder = (CandidateFinder){
        .history = history,
        .enough = enough,
        .hash_bits = bits,
        .roots = memory_zeroed((size_t)1 << bits, sizeof *finder->roots),
        .children = memory_zeroed((size_t)MIN(places, RING), sizeof *finder->children),
        .found = memory_resize(NULL, (size_t)MIN(places, CANDIDATES_KEPT), sizeof *finder->found)};
}

void candidates_free(CandidateFinder *finder)
{
    memory_free(finder->roots);
    memory_free(finder->children);
    memory_free(finder->found);
}

static inline void note_match(Candidates *found, uint32_t distance, uint32_t length)
{
    found->longest = (DeflateToken){(uint16_t)distance, (uint16_t)length};
    found->count += found->count < CANDIDATES_MOST;
    found->matches[found->count - 1] = found->longest;
}

/* Makes `offset` the root of its tree, and shares the places that it passes between its sides. */
static void insert(CandidateFinder *finder, uint64_t offset, uint32_t left, Candidates *found)
{
    const uint8_t *here = history_bytes(finder->history, offset);
    const uint32_t number = (uint32_t)offset + RING, compared = MIN(left, finder->enough);
    uint32_t *root =
        &finder->roots[hash_pair(0, bytes_load32(here) << 8) >> (32 - finder->hash_bits)];
    uint32_t *open[2] = {&finder->children[number % RING][0], &finder->children[number % RING][1]};
    uint32_t shared[2] = {0, 0}, longest = MATCH_MIN - 1, other = *root;
    *root = number;
    for (uint32_t depth = LEAST_DEPTH + finder->enough / 2; depth > 0; depth--) {
        const uint32_t distance = number - other;
        if (distance - 1 >= HISTORY_REACH)
            break;
        const uint8_t *there = here - distance;
        uint32_t *children = finder->children[other % RING];
        uint32_t length = MIN(shared[0], shared[1]);
        length += (uint32_t)bytes_common_prefix(there + length, here + length, compared - length);
        if (length == compared) {
            length += (uint32_t)bytes_common_prefix(there + length, here + length, left - length);
            note_match(found, distance, length);
            *open[0] = children[0];
            *open[1] = children[1];
            return;
        }
        if (length > longest)
            note_match(found, distance, longest = length);
        const bool side = there[length] > here[length];
        *open[side] = other;
        shared[side] = length;
        open[side] = &children[!side];
        other = *open[side];
    }
    *open[0] = *open[1] = number - RING;
}

void candidates_find_through(CandidateFinder *finder, uint64_t offset)
{
    const History *history = finder->history;
    /* What lies in a stored block is passed over, if it is out of reach or its matches out of view.
     */
    finder->next = MAX(finder->next, history->at - MIN(history->at, HISTORY_REACH));
    for (; finder->next <= offset; finder->next++) {
        Candidates *found = &finder->found[finder->next % CANDIDATES_KEPT];
        const uint32_t left = (uint32_t)MIN(history->size - finder->next, MATCH_MAX);
        found->count = 0;
        found->longest = (DeflateToken){0};
        if (left >= MATCH_MIN)
            insert(finder, finder->next, left, found);
    }
}
