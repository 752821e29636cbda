/*
 * Aligns two contents from front to back. At each difference it looks ever further ahead for where
 * they agree again. A long look comes only after a shorter one has failed, and so is paid for by
 * the bytes that it passes.
 */
#include <string.h>

#include "core/base/arithmetic.h"
#include "studio/inspect/byte_anchor.h"

#define CHUNK_BYTES KIB(64)
#define LONGEST_LOOK MIB(4)

enum {
    SHORTEST_LOOK = 64,
    LOOK_GROWTH = 4,
    COMPARED_AT_ONCE = 64,
    MOST_RANGES = 1 << 20
};

static uint64_t left_on(const ByteDiff *diff, Side side)
{
    return byte_diff_side_size(diff, side) - diff->offset[side];
}

/* The next `most` bytes of each side, or all that it has left. */
static bool look_ahead(ByteDiff *diff, size_t most, ByteRun runs[SIDE_COUNT], Work *work,
                       Error *error)
{
    for (Side side = 0; side < SIDE_COUNT; side++) {
        ByteReader *reader = &diff->readers[side];
        Buffer *ahead = &reader->ahead;
        const size_t size = (size_t)MIN(most, left_on(diff, side));
        size_t passed = (size_t)MIN(diff->offset[side] - reader->ahead_offset, ahead->size);
        if (passed + size > ahead->size) {
            const size_t kept = ahead->size - passed;
            if (kept > 0)
                memmove(ahead->bytes, ahead->bytes + passed, kept);
            buffer_truncate(ahead, kept);
            reader->ahead_offset = diff->offset[side];
            passed = 0;
            const size_t wanted = (size_t)MIN(2 * MAX(size, CHUNK_BYTES), left_on(diff, side));
            if (!byte_diff_read_side(diff, side, diff->offset[side] + kept, wanted - kept, ahead,
                                     work, error))
                return false;
        }
        runs[side] = (ByteRun){ahead->bytes + passed, size};
    }
    return true;
}

static void advance(ByteDiff *diff, uint64_t old_size, uint64_t new_size)
{
    diff->position += MAX(old_size, new_size);
    diff->offset[SIDE_OLD] += old_size;
    diff->offset[SIDE_NEW] += new_size;
}

static void add_range(ByteDiff *diff, uint64_t old_size, uint64_t new_size, uint64_t split)
{
    const ByteRange range = {.position = diff->position,
                             .offset = {diff->offset[SIDE_OLD], diff->offset[SIDE_NEW]},
                             .size = {old_size, new_size},
                             .split = split};
    array_push(&diff->ranges, range);
    advance(diff, old_size, new_size);
}

/* Puts the bytes that only one side has where that leaves the fewest others changed. */
static void add_compared_range(ByteDiff *diff, const ByteRun runs[SIDE_COUNT],
                               const size_t sizes[SIDE_COUNT])
{
    const size_t common = MIN(sizes[SIDE_OLD], sizes[SIDE_NEW]);
    const uint8_t *old = runs[SIDE_OLD].bytes, *new = runs[SIDE_NEW].bytes;
    const uint8_t *old_tail = old + sizes[SIDE_OLD] - common;
    const uint8_t *new_tail = new + sizes[SIDE_NEW] - common;
    size_t changed = 0, split = 0;
    for (size_t at = 0; at < common; at++)
        changed += old_tail[at] != new_tail[at];
    size_t fewest = changed;
    for (size_t at = 0; at < common; at++) {
        changed += old[at] != new[at];
        changed -= old_tail[at] != new_tail[at];
        if (changed <= fewest) {
            fewest = changed;
            split = at + 1;
        }
    }
    diff->changed += fewest;
    add_range(diff, sizes[SIDE_OLD], sizes[SIDE_NEW], split);
}

/*
 * An insertion may be longer than any look. If it is the last, the sides agree once it has made up
 * for their difference in size. A compressed side cannot be asked that cheaply.
 */
static bool try_long_insertion(ByteDiff *diff, const ByteRun runs[SIDE_COUNT], bool *found,
                               Work *work, Error *error)
{
    const Side longer = left_on(diff, SIDE_NEW) > left_on(diff, SIDE_OLD) ? SIDE_NEW : SIDE_OLD;
    const Side shorter = longer == SIDE_NEW ? SIDE_OLD : SIDE_NEW;
    const uint64_t extra = left_on(diff, longer) - left_on(diff, shorter);
    if (extra < LONGEST_LOOK / 2 || diff->sides[longer]->sequential)
        return true;
    Buffer beyond = {0};
    const size_t size = MIN(runs[shorter].size, CHUNK_BYTES);
    const bool ok =
        byte_diff_read_side(diff, longer, diff->offset[longer] + extra, size, &beyond, work, error);
    size_t skipped[SIDE_COUNT];
    *found = ok && byte_anchor_find((ByteRun[]){{runs[shorter].bytes, size}, {beyond.bytes, size}},
                                    skipped);
    if (*found)
        add_range(diff, longer == SIDE_OLD ? extra : 0, longer == SIDE_NEW ? extra : 0, 0);
    buffer_free(&beyond);
    return ok;
}

static void drop_equal_end(const ByteRun runs[SIDE_COUNT], size_t sizes[SIDE_COUNT])
{
    while (sizes[SIDE_OLD] > 0 && sizes[SIDE_NEW] > 0 &&
           runs[SIDE_OLD].bytes[sizes[SIDE_OLD] - 1] == runs[SIDE_NEW].bytes[sizes[SIDE_NEW] - 1]) {
        sizes[SIDE_OLD]--;
        sizes[SIDE_NEW]--;
    }
}

static bool pass_difference(ByteDiff *diff, Work *work, Error *error)
{
    ByteRun runs[SIDE_COUNT];
    size_t sizes[SIDE_COUNT];
    for (size_t look = SHORTEST_LOOK;; look *= LOOK_GROWTH) {
        if (!look_ahead(diff, look, runs, work, error))
            return false;
        if (byte_anchor_find(runs, sizes))
            break;
        const bool sees_all = look >= MAX(left_on(diff, SIDE_OLD), left_on(diff, SIDE_NEW));
        if (!sees_all && look < LONGEST_LOOK)
            continue;
        bool is_passed = false;
        if (!sees_all && !try_long_insertion(diff, runs, &is_passed, work, error))
            return false;
        if (is_passed)
            return true;
        for (Side side = 0; side < SIDE_COUNT; side++)
            sizes[side] = runs[side].size;
        drop_equal_end(runs, sizes);
        break;
    }
    add_compared_range(diff, runs, sizes);
    return true;
}

static size_t count_equal(const ByteRun runs[SIDE_COUNT])
{
    const uint8_t *old = runs[SIDE_OLD].bytes, *new = runs[SIDE_NEW].bytes;
    const size_t size = MIN(runs[SIDE_OLD].size, runs[SIDE_NEW].size);
    size_t at = 0;
    while (at + COMPARED_AT_ONCE <= size && memcmp(old + at, new + at, COMPARED_AT_ONCE) == 0)
        at += COMPARED_AT_ONCE;
    while (at < size && old[at] == new[at])
        at++;
    return at;
}

static bool step(ByteDiff *diff, Work *work, Error *error)
{
    const uint64_t old_left = left_on(diff, SIDE_OLD), new_left = left_on(diff, SIDE_NEW);
    diff->gave_up = diff->ranges.count == MOST_RANGES;
    if (old_left == 0 || new_left == 0 || diff->gave_up) {
        add_range(diff, old_left, new_left, MIN(old_left, new_left));
        return true;
    }
    ByteRun runs[SIDE_COUNT];
    if (!look_ahead(diff, CHUNK_BYTES, runs, work, error))
        return false;
    const size_t equal = count_equal(runs);
    advance(diff, equal, equal);
    return equal > 0 || pass_difference(diff, work, error);
}

bool byte_diff_align(ByteDiff *diff, uint64_t end, Work *work, Error *error)
{
    while (diff->position < end && !byte_diff_is_aligned(diff))
        if (!step(diff, work, error))
            return false;
    return true;
}
