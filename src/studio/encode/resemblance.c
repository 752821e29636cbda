#include "studio/encode/resemblance.h"

#include "core/base/arithmetic.h"
#include "core/base/memory.h"
#include "studio/encode/sampling.h"

enum {
    STRING_BYTES = 12,
    BLOCK_BYTES = 8 << 10,
    TASK_BLOCKS = 64,
    MOST_SLOT_BITS = 22,
};

struct Resemblance {
    Source *base;
    unsigned bits;
    uint32_t *checks; /* of the sampled strings, by their hashes */
};

typedef struct {
    const Resemblance *resemblance;
    ScoredBlock *blocks;
    size_t count;
} Search;

static uint64_t hash_string(const uint8_t *bytes)
{
    return sample_mix(sample_mix(0, bytes_load64(bytes)), bytes_load32(bytes + 8));
}

static size_t string_limit(size_t size)
{
    return size < STRING_BYTES ? 0 : size - STRING_BYTES + 1;
}

Resemblance *resemblance_new(Source *base, uint64_t size)
{
    Resemblance *made = memory_alloc(sizeof *made);
    *made = (Resemblance){.base = base, .bits = 4};
    while (made->bits < MOST_SLOT_BITS && (1U << made->bits) < 2 * (size >> SAMPLE_RARITY))
        made->bits++;
    made->checks = memory_zeroed(1U << made->bits, sizeof *made->checks);
    return made;
}

void resemblance_add(Resemblance *resemblance, const uint8_t *bytes, size_t size)
{
    const size_t limit = string_limit(size);
    for (size_t at = 0; (at = sample_next(bytes, at, limit, SAMPLE_RARITY)) < limit; at++) {
        const uint64_t hash = hash_string(bytes + at);
        resemblance->checks[hash >> (64 - resemblance->bits)] = (uint32_t)hash;
    }
}

void resemblance_free(Resemblance *resemblance)
{
    if (resemblance)
        free(resemblance->checks);
    free(resemblance);
}

/* The hashes come first, so that their slots are fetched together. Padding counts once. */
static uint32_t score_of(const Resemblance *resemblance, const uint8_t *bytes, size_t limit)
{
    uint64_t hashes[BLOCK_BYTES], last = 0;
    size_t count = 0;
    for (size_t at = 0; (at = sample_next(bytes, at, limit, SAMPLE_RARITY)) < limit; at++) {
        hashes[count] = hash_string(bytes + at);
        const bool is_new = hashes[count] != last && hashes[count] != 0;
        last = hashes[count];
        count += is_new;
    }
    uint32_t score = 0;
    for (size_t i = 0; i < count; i++)
        score += resemblance->checks[hashes[i] >> (64 - resemblance->bits)] == (uint32_t)hashes[i];
    return score;
}

static bool score_task(void *context, size_t task, unsigned thread, Error *error)
{
    (void)thread;
    const Search *search = context;
    uint8_t bytes[BLOCK_BYTES];
    for (size_t i = task * TASK_BLOCKS; i < MIN((task + 1) * TASK_BLOCKS, search->count); i++) {
        ScoredBlock *block = &search->blocks[i];
        if (!source_read(search->resemblance->base, block->start, bytes, block->size, error))
            return false;
        block->score = score_of(search->resemblance, bytes, string_limit(block->size));
    }
    return true;
}

bool resemblance_score(const Resemblance *resemblance, const BaseRanges *places,
                       ScoredBlocks *blocks, Work *work, Error *error)
{
    const size_t first = blocks->count;
    for (size_t i = 0; i < places->count; i++)
        for (uint64_t at = places->items[i].start; at < places->items[i].end; at += BLOCK_BYTES)
            array_push(blocks, (ScoredBlock){
                                   .start = at,
                                   .size = (uint32_t)MIN(places->items[i].end - at, BLOCK_BYTES)});
    if (blocks->count == first)
        return true;
    Search search = {resemblance, blocks->items + first, blocks->count - first};
    return work_each(work, DIVIDE_UP(search.count, TASK_BLOCKS), score_task, &search, error);
}
