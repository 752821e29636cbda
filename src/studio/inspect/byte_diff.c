/* Looking things up in an alignment. byte_align.c makes it. */
#include "studio/inspect/byte_diff.h"

#include "core/base/arithmetic.h"

#define STRIDE_BYTES MIB(1)
/* A look further past what is aligned does not wait for all that lies between. */
#define NEAR_BYTES MIB(256)

void byte_diff_free(ByteDiff *diff)
{
    for (Side side = 0; side < SIDE_COUNT; side++)
        buffer_free(&diff->readers[side].ahead);
    array_free(&diff->ranges);
    *diff = (ByteDiff){0};
}

void byte_window_free(ByteWindow *window)
{
    for (Side side = 0; side < SIDE_COUNT; side++)
        array_free(&window->bytes[side]);
    *window = (ByteWindow){0};
}

static uint64_t width_of(const ByteRange *range)
{
    return MAX(range->size[SIDE_OLD], range->size[SIDE_NEW]);
}

/* Past the last range, this gives what is not aligned yet. */
static ByteRange range_at(const ByteDiff *diff, size_t index)
{
    if (index < diff->ranges.count)
        return diff->ranges.items[index];
    ByteRange rest = {.position = diff->position};
    for (Side side = 0; side < SIDE_COUNT; side++) {
        rest.offset[side] = diff->offset[side];
        rest.size[side] = byte_diff_side_size(diff, side) - diff->offset[side];
    }
    rest.split = MIN(rest.size[SIDE_OLD], rest.size[SIDE_NEW]);
    return rest;
}

uint64_t byte_diff_size(const ByteDiff *diff)
{
    const ByteRange rest = range_at(diff, diff->ranges.count);
    return rest.position + width_of(&rest);
}

bool byte_diff_is_aligned(const ByteDiff *diff)
{
    return diff->position == byte_diff_size(diff);
}

bool byte_diff_starts_place(const ByteDiff *diff, size_t range)
{
    const ByteRange *found = &diff->ranges.items[range];
    return range == 0 ||
           found->position >= found[-1].position + width_of(&found[-1]) + BYTE_DIFF_GAP;
}

/* The first range that ends after a position; else their count. */
static size_t first_ending_after(const ByteDiff *diff, uint64_t position)
{
    size_t low = 0, high = diff->ranges.count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        const ByteRange *range = &diff->ranges.items[middle];
        if (range->position + width_of(range) <= position)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static uint64_t offset_by(const ByteRange *range, Side side, uint64_t position)
{
    if (position < range->position)
        return range->offset[side] - (range->position - position);
    const uint64_t within = MIN(position - range->position, width_of(range));
    const uint64_t lacking = width_of(range) - range->size[side];
    return range->offset[side] + within - MIN(within - MIN(within, range->split), lacking);
}

uint64_t byte_diff_offset(const ByteDiff *diff, Side side, uint64_t position)
{
    const ByteRange range = range_at(diff, first_ending_after(diff, position));
    return offset_by(&range, side, position);
}

/* A compressed side decodes all that it skips. Going there in strides lets that be cancelled. */
static bool approach(Source *source, uint64_t *reached, uint64_t offset, Work *work, Error *error)
{
    if (offset < *reached)
        *reached = 0;
    while (source->sequential && offset - *reached > STRIDE_BYTES) {
        uint8_t byte = 0;
        *reached += STRIDE_BYTES;
        if (!source_read(source, *reached - 1, &byte, 1, error) || !work_advance(work, 0, 0, error))
            return false;
    }
    return true;
}

bool byte_diff_read_side(ByteDiff *diff, Side side, uint64_t offset, size_t size, Buffer *out,
                         Work *work, Error *error)
{
    uint64_t *reached = &diff->readers[side].reached;
    const size_t before = out->size;
    if (size == 0)
        return true;
    if (!work_advance(work, 0, size, error) ||
        !approach(diff->sides[side], reached, offset, work, error))
        return false;
    *reached = offset + size;
    if (source_append(diff->sides[side], offset, size, out, error))
        return true;
    buffer_truncate(out, before);
    return false;
}

static void spread(const ByteDiff *diff, Side side, const Buffer *bytes, ByteWindow *window)
{
    const uint64_t end = MIN(window->end, byte_diff_size(diff));
    size_t index = first_ending_after(diff, window->start), taken = 0;
    ByteRange range = range_at(diff, index);
    window->bytes[side].count = 0;
    for (uint64_t at = window->start; at < end; at++) {
        if (at >= range.position + width_of(&range))
            range = range_at(diff, ++index);
        int16_t byte = NO_BYTE;
        if (offset_by(&range, side, at + 1) > window->offset[side] + taken && taken < bytes->size)
            byte = bytes->bytes[taken++];
        array_push(&window->bytes[side], byte);
    }
}

bool byte_diff_read(ByteDiff *diff, ByteWindow *window, Work *work, Error *error)
{
    window->is_aligned = window->start <= diff->position + NEAR_BYTES;
    bool ok = !window->is_aligned || byte_diff_align(diff, window->end, work, error);
    for (Side side = 0; ok && side < SIDE_COUNT; side++) {
        Buffer bytes = {0};
        const uint64_t offset = byte_diff_offset(diff, side, window->start);
        const size_t size = (size_t)(byte_diff_offset(diff, side, window->end) - offset);
        window->offset[side] = offset;
        ok = byte_diff_read_side(diff, side, offset, size, &bytes, work, error);
        if (ok)
            spread(diff, side, &bytes, window);
        buffer_free(&bytes);
    }
    return ok;
}

bool byte_diff_locate(ByteDiff *diff, Side side, uint64_t offset, uint64_t *position, Work *work,
                      Error *error)
{
    while (diff->offset[side] <= offset && offset - diff->offset[side] <= NEAR_BYTES &&
           !byte_diff_is_aligned(diff))
        if (!byte_diff_align(diff, diff->position + 1, work, error))
            return false;
    uint64_t low = 0, high = byte_diff_size(diff);
    while (low < high) {
        const uint64_t middle = low + (high - low) / 2;
        if (byte_diff_offset(diff, side, middle + 1) <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    *position = low;
    return true;
}

bool byte_diff_find(ByteDiff *diff, uint64_t from, bool forwards, uint64_t *found, Work *work,
                    Error *error)
{
    *found = NO_OFFSET;
    if (!byte_diff_align(diff, from, work, error))
        return false;
    size_t next = first_ending_after(diff, from);
    next += next < diff->ranges.count && diff->ranges.items[next].position < from;
    while (!forwards && next > 0 && *found == NO_OFFSET)
        if (byte_diff_starts_place(diff, --next))
            *found = diff->ranges.items[next].position;
    for (; forwards && *found == NO_OFFSET; next++) {
        while (next == diff->ranges.count && !byte_diff_is_aligned(diff))
            if (!byte_diff_align(diff, diff->position + 1, work, error))
                return false;
        if (next == diff->ranges.count)
            break;
        if (byte_diff_starts_place(diff, next))
            *found = diff->ranges.items[next].position;
    }
    return true;
}
