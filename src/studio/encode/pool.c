#include "studio/encode/pool.h"

#include <divsufsort.h>

#include "core/base/arithmetic.h"
#include "core/base/memory.h"
#include "core/delta/bytes.h"
#include "studio/encode/matches.h"

enum {
    PAIRS = 1 << 16,
};

static uint64_t filter_bit(const Pool *pool, const uint8_t *text)
{
    return (bytes_load64(text) * GOLDEN_RATIO) >> (64 - pool->filter_bits);
}

static uint32_t pair_at(const uint8_t *text)
{
    return (uint32_t)text[0] << 8 | text[1];
}

static void build_shortcuts(Pool *pool)
{
    const Buffer *bytes = &pool->bytes;
    for (pool->filter_bits = 6; ((size_t)1 << pool->filter_bits) < 8 * bytes->size;)
        pool->filter_bits++;
    pool->filter = memory_zeroed((size_t)1 << (pool->filter_bits - 6), sizeof(uint64_t));
    for (size_t at = 0; at + POOL_SHORTEST_MATCH <= bytes->size; at++) {
        const uint64_t bit = filter_bit(pool, bytes->bytes + at);
        pool->filter[bit / 64] |= UINT64_C(1) << (bit % 64);
    }
    /* The last suffix counts with the NUL that follows the buffer, and sorts first among those. */
    pool->first_with_pair = memory_zeroed(PAIRS + 1, sizeof(uint32_t));
    for (size_t at = 0; at < bytes->size; at++)
        pool->first_with_pair[pair_at(bytes->bytes + at) + 1]++;
    for (size_t pair = 0; pair < PAIRS; pair++)
        pool->first_with_pair[pair + 1] += pool->first_with_pair[pair];
}

/* The suffix array and the shortcuts are the two parts, which are built side by side. */
static bool build_part(void *context, size_t part, unsigned thread, Error *error)
{
    (void)thread;
    Pool *pool = context;
    if (part > 0) {
        build_shortcuts(pool);
        return true;
    }
    pool->suffixes = memory_resize(NULL, pool->bytes.size, sizeof(int32_t));
    return divsufsort(pool->bytes.bytes, pool->suffixes, (int32_t)pool->bytes.size) == 0 ||
           error_set(error, "out of memory");
}

bool pool_build(Pool *pool, Source *base, const BaseRanges *ranges, Work *work, Error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < ranges->count && pool->bytes.size < POOL_MOST_BYTES; i++) {
        const uint32_t size = (uint32_t)MIN(ranges->items[i].end - ranges->items[i].start,
                                            POOL_MOST_BYTES - pool->bytes.size);
        matches_add(&pool->pieces, ranges->items[i].start, (uint32_t)pool->bytes.size, size);
        ok = source_append(base, ranges->items[i].start, size, &pool->bytes, error);
    }
    return ok && (pool->bytes.size == 0 || work_each(work, 2, build_part, pool, error));
}

void pool_free(Pool *pool)
{
    buffer_free(&pool->bytes);
    array_free(&pool->pieces);
    free(pool->suffixes);
    free(pool->first_with_pair);
    free(pool->filter);
}

/* The last piece that starts no later than `offset`, in the base or in the pool; else the first. */
static const Match *piece_at(const Pool *pool, uint64_t offset, bool in_base)
{
    size_t low = 0;
    for (size_t high = pool->pieces.count; high - low > 1;) {
        const size_t middle = low + (high - low) / 2;
        const Match *piece = &pool->pieces.items[middle];
        if ((in_base ? piece->base : piece->target) <= offset)
            low = middle;
        else
            high = middle;
    }
    return &pool->pieces.items[low];
}

int64_t pool_place(const Pool *pool, uint64_t base)
{
    const Match *piece = piece_at(pool, base, true);
    return base >= piece->base && base - piece->base <= piece->size
               ? (int64_t)(piece->target + base - piece->base)
               : -1;
}

void pool_add_match(const Pool *pool, Matches *matches, uint32_t place, uint32_t target,
                    uint32_t size)
{
    for (const Match *piece = piece_at(pool, place, false); size > 0; piece++) {
        const uint32_t part = MIN(size, piece->target + piece->size - place);
        matches_add(matches, piece->base + (place - piece->target), target, part);
        place += part;
        target += part;
        size -= part;
    }
}

int64_t pool_rank(const Pool *pool, const uint8_t *text, size_t size)
{
    if (size < POOL_SHORTEST_MATCH)
        return -1;
    const uint64_t bit = filter_bit(pool, text);
    if (!(pool->filter[bit / 64] >> (bit % 64) & 1))
        return -1;
    size_t low = pool->first_with_pair[pair_at(text)],
           high = pool->first_with_pair[pair_at(text) + 1];
    size_t common_low = 0, common_high = 0;
    while (low < high) {
        const size_t middle = low + (high - low) / 2, place = (size_t)pool->suffixes[middle];
        const uint8_t *suffix = pool->bytes.bytes + place;
        const size_t limit = MIN(size, pool->bytes.size - place),
                     known = MIN(common_low, common_high);
        const size_t common =
            known + bytes_common_prefix(suffix + known, text + known, limit - known);
        if (common == size)
            return (int64_t)middle;
        if (common == limit || suffix[common] < text[common]) {
            low = middle + 1;
            common_low = common;
        } else {
            high = middle;
            common_high = common;
        }
    }
    return (int64_t)low;
}
