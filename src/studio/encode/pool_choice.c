/*
 * A small base is taken whole. Of a large one, the pool has what lies beside the anchors, and those
 * blocks that resemble the gaps between the anchors. Such blocks are looked for in the likeliest
 * places first, so that the limits cut off only the least likely.
 */
#include "studio/encode/pool_choice.h"

#include "core/base/arithmetic.h"
#include "core/delta/bytes.h"
#include "studio/encode/anchors.h"
#include "studio/encode/pool.h"
#include "studio/encode/resemblance.h"

/* Sorting suffixes is most of a build's time, at about a second for 15 MB. */
static const uint64_t whole_base_bytes[] = {[DELTA_FAST] = MIB(12), [DELTA_MAX] = MIB(96)};

enum {
    FORMAT_1_MOST_SPARE_BYTES = 64 << 20,
    MOST_SCANNED_BYTES = 256 << 20,
    MOST_SHORT_RUN_BYTES = 12 << 20, /* past this, shorter runs count as anchors */
    NARROW_MARGIN = 128,
    WIDE_MARGIN = 32 << 10,
    SEARCHED_PER_GAP_BYTE = 64, /* bytes of the base that a byte without an anchor is worth */
    ALIGNED_STEP = 2048,
    NEAR_BLOCKS = 8,
};

/* A stretch of the chunk without an anchor. */
typedef struct {
    uint32_t start, size;
    uint64_t from, to; /* in the base: where the anchor before ends, and the one after starts */
    bool is_last;      /* there is none after */
} Gap;

typedef struct {
    const PoolNeed *need;
    ARRAY(Gap) gaps;
    uint64_t gap_bytes;
    uint64_t worthwhile; /* bytes of the base */
} Choice;

/* The search for blocks that resemble the gaps. */
typedef struct {
    Resemblance *resemblance;
    BaseRanges places; /* to be looked at next */
    BaseRanges seen;   /* merged */
    uint64_t to_scan;  /* bytes left */
    ScoredBlocks blocks;
    Work *work;
} Sifting;

static Choice start_choice(const PoolNeed *need, const Matches *anchors)
{
    Choice choice = {.need = need};
    Match before = {.base = need->expected};
    for (size_t i = 0; i <= anchors->count; i++) {
        const bool is_last = i == anchors->count;
        const Match after =
            is_last ? (Match){.target = (uint32_t)need->chunk->size} : anchors->items[i];
        const uint32_t start = before.target + before.size;
        if (after.target > start)
            array_push(&choice.gaps, (Gap){start, after.target - start, before.base + before.size,
                                           after.base, is_last});
        choice.gap_bytes += after.target - start;
        before = after;
    }
    choice.worthwhile =
        choice.gap_bytes == 0 ? 0 : MIB(1) + SEARCHED_PER_GAP_BYTE * choice.gap_bytes;
    return choice;
}

static void add_around(const Choice *choice, BaseRanges *ranges, uint64_t place, uint64_t before,
                       uint64_t after)
{
    array_push(ranges, (BaseRange){place - MIN(place, before),
                                   MIN(place + after, choice->need->base->size)});
}

/* Adds where each gap would be if the anchors on either side of it ran on. */
static void add_beside_gaps(const Choice *choice, BaseRanges *ranges, bool wide)
{
    const uint64_t margin = wide ? WIDE_MARGIN : NARROW_MARGIN;
    for (size_t i = 0; i < choice->gaps.count; i++) {
        const Gap *gap = &choice->gaps.items[i];
        const uint64_t reach = margin + (wide ? gap->size : MIN(gap->size, margin));
        add_around(choice, ranges, gap->from, margin, reach);
        if (!gap->is_last)
            add_around(choice, ranges, gap->to, reach, margin);
    }
}

static bool takes_whole_base(const Choice *choice)
{
    return choice->need->base->size <=
           MIN(whole_base_bytes[choice->need->level], choice->worthwhile);
}

BaseRanges pool_choose_format_1(const PoolNeed *need, const Matches *anchors)
{
    Choice choice = start_choice(need, anchors);
    BaseRanges ranges = {0}, used = ranges_of_matches(anchors);
    const BaseRange all = {0, need->base->size};
    add_beside_gaps(&choice, &ranges, false);
    if (takes_whole_base(&choice)) {
        array_push(&ranges, all);
    } else if (ranges_add_outside(&ranges, all, &used) >
               MIN(FORMAT_1_MOST_SPARE_BYTES, choice.worthwhile)) {
        ranges.count = 0;
        add_beside_gaps(&choice, &ranges, true);
    }
    ranges_merge(&ranges);
    array_free(&used);
    array_free(&choice.gaps);
    return ranges;
}

/*
 * Follows an anchor's diagonal into a gap while a quarter of the bytes are equal. A table in which
 * every entry changed has no run long enough to resemble anything.
 */
static bool add_aligned(const Choice *choice, const Gap *gap, bool backwards, BaseRanges *ranges,
                        Error *error)
{
    const PoolNeed *need = choice->need;
    uint8_t old[ALIGNED_STEP];
    for (uint32_t done = 0, size = 0; done < gap->size; done += size) {
        size = MIN(gap->size - done, ALIGNED_STEP);
        const uint32_t offset = backwards ? gap->size - done - size : done;
        const uint64_t place = (backwards ? gap->to - gap->size : gap->from) + offset;
        if (place > need->base->size || size > need->base->size - place)
            break;
        if (!source_read(need->base, place, old, size, error))
            return false;
        add_around(choice, ranges, place, NARROW_MARGIN, size + NARROW_MARGIN);
        if (bytes_count_equal(old, need->chunk->bytes + gap->start + offset, size) < size / 4)
            break;
    }
    return true;
}

static bool add_all_aligned(const Choice *choice, BaseRanges *ranges, Error *error)
{
    for (size_t i = 0; i < choice->gaps.count; i++) {
        const Gap *gap = &choice->gaps.items[i];
        if (gap->size > NARROW_MARGIN &&
            (!add_aligned(choice, gap, false, ranges, error) ||
             (!gap->is_last && !add_aligned(choice, gap, true, ranges, error))))
            return false;
    }
    return true;
}

/* The same share of the way through the old file as `place` is through the new one. */
static uint64_t hinted_place(const DeltaHint *hint, uint64_t place)
{
    const uint64_t old_size = hint->base.end - hint->base.start;
    const uint64_t new_size = hint->target.end - hint->target.start;
    const uint64_t share = (place - hint->target.start) * 4096 / new_size;
    return hint->base.start + old_size * share / 4096;
}

/* Adds the old file of each gap; of a large one, up to `reach` bytes on either side of the gap. */
static void add_hinted(const Choice *choice, uint64_t reach, BaseRanges *ranges)
{
    const DeltaHints *hints = choice->need->hints;
    size_t first = 0;
    for (size_t i = 0; hints && i < choice->gaps.count; i++) {
        const uint64_t start = choice->need->start + choice->gaps.items[i].start;
        const uint64_t end = start + choice->gaps.items[i].size;
        while (first < hints->count && hints->items[first].target.end <= start)
            first++;
        for (size_t k = first; k < hints->count && hints->items[k].target.start < end; k++) {
            const DeltaHint *hint = &hints->items[k];
            const uint64_t low = hinted_place(hint, MAX(start, hint->target.start));
            const uint64_t high = hinted_place(hint, MIN(end, hint->target.end));
            array_push(ranges, (BaseRange){low - MIN(reach, low - hint->base.start),
                                           MIN(high + reach, hint->base.end)});
        }
    }
}

static void add_around_short_runs(const Choice *choice, const Matches *runs, uint64_t margin,
                                  BaseRanges *ranges)
{
    for (size_t i = 0; i < runs->count; i++)
        if (runs->items[i].size < SHORTEST_ANCHOR)
            add_around(choice, ranges, runs->items[i].base, margin, runs->items[i].size + margin);
}

/* Scores what was not seen yet of the places, and empties them. */
static bool sift(Sifting *sifting, Error *error)
{
    BaseRanges fresh = {0};
    ranges_merge(&sifting->places);
    for (size_t i = 0; i < sifting->places.count; i++)
        ranges_add_outside(&fresh, sifting->places.items[i], &sifting->seen);
    sifting->places.count = 0;
    for (size_t i = 0; i < fresh.count; i++) {
        BaseRange *range = &fresh.items[i];
        range->end = range->start + MIN(range->end - range->start, sifting->to_scan);
        sifting->to_scan -= range->end - range->start;
        array_push(&sifting->seen, *range);
    }
    ranges_merge(&sifting->seen);
    const bool ok =
        resemblance_score(sifting->resemblance, &fresh, &sifting->blocks, sifting->work, error);
    array_free(&fresh);
    return ok;
}

static bool has_score_near(const ScoredBlocks *blocks, size_t index)
{
    for (size_t i = index - MIN(index, NEAR_BLOCKS);
         i < MIN(index + NEAR_BLOCKS + 1, blocks->count); i++)
        if (blocks->items[i].score > 0)
            return true;
    return false;
}

/* In a likely place, a hole would break a diagonal: only what is unlike all round is left out. */
static bool add_likely(Sifting *sifting, BaseRanges *ranges, Error *error)
{
    if (!sift(sifting, error))
        return false;
    BaseRanges taken = {0};
    uint64_t total = ranges_merge(ranges);
    for (size_t i = 0; i < ranges->count; i++)
        array_push(&taken, ranges->items[i]);
    for (size_t i = 0; i < sifting->blocks.count; i++) {
        const ScoredBlock *block = &sifting->blocks.items[i];
        if (total + block->size <= POOL_MOST_BYTES && has_score_near(&sifting->blocks, i))
            total += ranges_add_outside(
                ranges, (BaseRange){block->start, block->start + block->size}, &taken);
    }
    array_free(&taken);
    sifting->blocks.count = 0;
    return true;
}

static bool sift_the_rest(const Choice *choice, const Matches *runs, Sifting *sifting, Error *error)
{
    add_around_short_runs(choice, runs, ALIGNED_STEP, &sifting->places);
    if (!sift(sifting, error))
        return false;
    add_hinted(choice, sifting->to_scan / 4, &sifting->places);
    if (!sift(sifting, error))
        return false;
    add_around_short_runs(choice, runs, WIDE_MARGIN, &sifting->places);
    if (!sift(sifting, error))
        return false;
    /* A mere part of all the others is not worth reading. */
    const BaseRange all = {0, choice->need->base->size};
    return ranges_add_outside(&sifting->places, all, &sifting->seen) > sifting->to_scan ||
           sift(sifting, error);
}

static int order_best_first(const void *left_item, const void *right_item)
{
    const ScoredBlock *left = left_item, *right = right_item;
    const uint64_t left_share = (uint64_t)left->score * right->size,
                   right_share = (uint64_t)right->score * left->size;
    return left_share != right_share ? ORDER_OF(right_share, left_share)
                                     : ORDER_OF(left->start, right->start);
}

/* The pool may grow to twice the gaps' size, or by a quarter of it. */
static void add_best(const Choice *choice, ScoredBlocks *blocks, BaseRanges *ranges)
{
    const uint64_t taken = ranges_merge(ranges),
                   unit = choice->gap_bytes * (choice->need->level == DELTA_MAX ? 4 : 1);
    const uint64_t most = MIN(MIB(1) + MAX(2 * unit, taken + unit / 4), POOL_MOST_BYTES);
    array_sort(blocks, order_best_first);
    uint64_t total = taken;
    for (size_t i = 0; i < blocks->count && blocks->items[i].score > 0; i++) {
        const ScoredBlock *block = &blocks->items[i];
        if ((total += block->size) > most)
            break;
        array_push(ranges, (BaseRange){block->start, block->start + block->size});
    }
}

static bool add_resembling(const Choice *choice, const Matches *runs, const Matches *anchors,
                           BaseRanges *ranges, Work *work, Error *error)
{
    const PoolNeed *need = choice->need;
    Sifting sifting = {.resemblance = resemblance_new(need->base, choice->gap_bytes),
                       .seen = ranges_of_matches(anchors),
                       .to_scan = MIN(MOST_SCANNED_BYTES, choice->worthwhile),
                       .work = work};
    for (size_t i = 0; i < choice->gaps.count; i++)
        resemblance_add(sifting.resemblance, need->chunk->bytes + choice->gaps.items[i].start,
                        choice->gaps.items[i].size);
    add_hinted(choice, WIDE_MARGIN, &sifting.places);
    bool ok = add_likely(&sifting, ranges, error);
    add_beside_gaps(choice, &sifting.places, true);
    ok = ok && add_likely(&sifting, ranges, error) && sift_the_rest(choice, runs, &sifting, error);
    if (ok)
        add_best(choice, &sifting.blocks, ranges);
    array_free(&sifting.blocks);
    array_free(&sifting.places);
    array_free(&sifting.seen);
    resemblance_free(sifting.resemblance);
    return ok;
}

/* Where the long runs leave more than a pool can serve, shorter ones are taken as they are. */
static void pick_anchors(const PoolNeed *need, const Matches *runs, Matches *anchors)
{
    const bool fits = need->base->size <= whole_base_bytes[need->level];
    for (uint32_t shortest = SHORTEST_ANCHOR;; shortest /= 2) {
        uint64_t uncovered = 0;
        anchors->count = 0;
        for (size_t i = 0; i < runs->count; i++) {
            if (runs->items[i].size >= shortest)
                array_push(anchors, runs->items[i]);
            else
                uncovered += runs->items[i].size;
        }
        if (fits || uncovered <= MOST_SHORT_RUN_BYTES)
            return;
    }
}

bool pool_choose(const PoolNeed *need, const Matches *runs, Matches *anchors, BaseRanges *ranges,
                 Work *work, Error *error)
{
    pick_anchors(need, runs, anchors);
    Choice choice = start_choice(need, anchors);
    bool ok = true;
    if (takes_whole_base(&choice)) {
        array_push(ranges, (BaseRange){0, need->base->size});
    } else if (choice.gap_bytes > 0) {
        add_beside_gaps(&choice, ranges, false);
        ok = add_all_aligned(&choice, ranges, error) &&
             add_resembling(&choice, runs, anchors, ranges, work, error);
    }
    ranges_merge(ranges);
    array_free(&choice.gaps);
    return ok;
}
