#include "studio/encode/ranges.h"

#include "core/base/arithmetic.h"

static int order_ranges(const void *left, const void *right)
{
    return ORDER_OF(((const BaseRange *)left)->start, ((const BaseRange *)right)->start);
}

uint64_t ranges_merge(BaseRanges *ranges)
{
    size_t kept = 0;
    array_sort(ranges, order_ranges);
    for (size_t i = 0; i < ranges->count; i++) {
        const BaseRange range = ranges->items[i];
        if (kept > 0 && range.start <= ranges->items[kept - 1].end)
            ranges->items[kept - 1].end = MAX(ranges->items[kept - 1].end, range.end);
        else if (range.start < range.end)
            ranges->items[kept++] = range;
    }
    ranges->count = kept;
    uint64_t total = 0;
    for (size_t i = 0; i < kept; i++)
        total += ranges->items[i].end - ranges->items[i].start;
    return total;
}

static size_t first_ending_after(const BaseRanges *ranges, uint64_t place)
{
    size_t low = 0;
    for (size_t high = ranges->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (ranges->items[middle].end <= place)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint64_t ranges_add_outside(BaseRanges *ranges, BaseRange range, const BaseRanges *others)
{
    uint64_t total = 0;
    for (size_t i = first_ending_after(others, range.start); range.start < range.end; i++) {
        const BaseRange other =
            i < others->count ? others->items[i] : (BaseRange){range.end, range.end};
        const uint64_t end = MIN(other.start, range.end);
        if (range.start < end) {
            array_push(ranges, (BaseRange){range.start, end});
            total += end - range.start;
        }
        range.start = other.end;
    }
    return total;
}

BaseRanges ranges_of_matches(const Matches *matches)
{
    BaseRanges ranges = {0};
    for (size_t i = 0; i < matches->count; i++)
        array_push(&ranges, (BaseRange){matches->items[i].base,
                                        matches->items[i].base + matches->items[i].size});
    ranges_merge(&ranges);
    return ranges;
}
