#include "studio/encode/pool.h"

#include <divsufsort.h>

#include "core/base/arithmetic.h"
#include "core/base/memory.h"
#include "core/delta/bytes.h"
#include "studio/encode/matches.h"

/* Sorting suffixes is most of a build's time, at about a second for 15 MB. */
static const uint64_t whole_base_bytes[] = {[DELTA_FAST] = MIB(12), [DELTA_MAX] = MIB(96)};

enum {
    MOST_POOL_BYTES = 96 << 20,
    MOST_SPARE_BYTES = 64 << 20,
    NARROW_MARGIN = 128,
    WIDE_MARGIN = 32 << 10,
    SEARCHED_PER_GAP_BYTE = 64, /* bytes of the base that a byte without an anchor is worth */
    PAIRS = 1 << 16,
};

typedef struct {
    uint64_t start, end;
} Range;

typedef ARRAY(Range) Ranges;

static int order_ranges(const void *left, const void *right)
{
    return ORDER_OF(((const Range *)left)->start, ((const Range *)right)->start);
}

static void merge_ranges(Ranges *ranges)
{
    size_t kept = 0;
    array_sort(ranges, order_ranges);
    for (size_t i = 0; i < ranges->count; i++) {
        const Range range = ranges->items[i];
        if (kept > 0 && range.start <= ranges->items[kept - 1].end)
            ranges->items[kept - 1].end = MAX(ranges->items[kept - 1].end, range.end);
        else if (range.start < range.end)
            ranges->items[kept++] = range;
    }
    ranges->count = kept;
}

/* Adds what no anchor uses, and gives its size. */
static uint64_t add_spare(Ranges *ranges, const Matches *anchors, uint64_t base_size)
{
    Ranges used = {0};
    for (size_t i = 0; i < anchors->count; i++)
        array_push(&used, (Range){anchors->items[i].base,
                                  anchors->items[i].base + anchors->items[i].size});
    merge_ranges(&used);
    array_push(&used, (Range){base_size, base_size});
    uint64_t total = 0, start = 0;
    for (size_t i = 0; i < used.count; start = used.items[i++].end) {
        array_push(ranges, (Range){start, used.items[i].start});
        total += used.items[i].start - start;
    }
    array_free(&used);
    return total;
}

static void add_around(Ranges *ranges, uint64_t place, uint64_t before, uint64_t after,
                       uint64_t base_size)
{
    array_push(ranges, (Range){place - MIN(place, before), MIN(place + after, base_size)});
}

/* Adds where each gap would be if the anchors on either side of it ran on. Gives the gaps' size. */
static uint64_t add_beside_gaps(Ranges *ranges, const Matches *anchors, uint32_t chunk_size,
                                uint64_t expected, uint64_t base_size, bool wide)
{
    const uint64_t margin = wide ? WIDE_MARGIN : NARROW_MARGIN;
    uint64_t total = 0;
    Match before = {.base = expected};
    for (size_t i = 0; i <= anchors->count; i++) {
        const Match after = i < anchors->count ? anchors->items[i] : (Match){.target = chunk_size};
        const uint32_t gap = after.target - before.target - before.size;
        const uint64_t reach = margin + (wide ? gap : MIN(gap, margin));
        if (gap > 0)
            add_around(ranges, before.base + before.size, margin, reach, base_size);
        if (gap > 0 && i < anchors->count)
            add_around(ranges, after.base, reach, margin, base_size);
        total += gap;
        before = after;
    }
    return total;
}

static Ranges choose_ranges(const Matches *anchors, uint32_t chunk_size, uint64_t expected,
                            uint64_t base_size, DeltaLevel level)
{
    Ranges ranges = {0};
    const uint64_t gaps = add_beside_gaps(&ranges, anchors, chunk_size, expected, base_size, false);
    const uint64_t worthwhile = gaps == 0 ? 0 : MIB(1) + SEARCHED_PER_GAP_BYTE * gaps;
    if (base_size <= MIN(whole_base_bytes[level], worthwhile)) {
        array_push(&ranges, (Range){0, base_size});
    } else if (add_spare(&ranges, anchors, base_size) > MIN(MOST_SPARE_BYTES, worthwhile)) {
        ranges.count = 0;
        add_beside_gaps(&ranges, anchors, chunk_size, expected, base_size, true);
    }
    merge_ranges(&ranges);
    return ranges;
}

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

bool pool_build(Pool *pool, Source *base, const Matches *anchors, uint32_t chunk_size,
                uint64_t expected, DeltaLevel level, Work *work, Error *error)
{
    Ranges ranges = choose_ranges(anchors, chunk_size, expected, base->size, level);
    bool ok = true;
    for (size_t i = 0; ok && i < ranges.count && pool->bytes.size < MOST_POOL_BYTES; i++) {
        const uint32_t size = (uint32_t)MIN(ranges.items[i].end - ranges.items[i].start,
                                            MOST_POOL_BYTES - pool->bytes.size);
        matches_add(&pool->pieces, ranges.items[i].start, (uint32_t)pool->bytes.size, size);
        ok = source_append(base, ranges.items[i].start, size, &pool->bytes, error);
    }
    array_free(&ranges);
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
