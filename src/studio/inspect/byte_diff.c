#include "studio/inspect/byte_diff.h"

#include <string.h>

#include "core/base/arithmetic.h"

#define CHUNK_BYTES KIB(64)
#define STRIDE_BYTES MIB(1)

static uint64_t side_size(const ByteDiff *diff, Side side)
{
    return diff->sides[side] ? diff->sides[side]->size : 0;
}

uint64_t byte_diff_size(const ByteDiff *diff)
{
    return MAX(side_size(diff, SIDE_OLD), side_size(diff, SIDE_NEW));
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

bool byte_diff_read(ByteDiff *diff, uint64_t offset, size_t size, Buffer bytes[SIDE_COUNT],
                    Work *work, Error *error)
{
    for (Side side = 0; side < SIDE_COUNT; side++) {
        Source *source = diff->sides[side];
        buffer_truncate(&bytes[side], 0);
        if (offset >= side_size(diff, side))
            continue;
        const size_t part = (size_t)MIN(size, source->size - offset);
        if (!approach(source, &diff->reached[side], offset, work, error) ||
            !source_append(source, offset, part, &bytes[side], error))
            return false;
        diff->reached[side] = offset + part;
    }
    return work_advance(work, 0, size, error);
}

typedef struct {
    uint64_t begin, end; /* where a range must start to count */
    bool wants_first;
    uint64_t joins_until; /* a differing byte before this belongs to the range before it */
    uint64_t found;
} Scan;

static bool is_settled(const Scan *scan)
{
    return scan->wants_first && scan->found != NO_OFFSET;
}

static void scan_chunk(Scan *scan, uint64_t offset, const Buffer *old, const Buffer *new)
{
    const size_t common = MIN(old->size, new->size), size = MAX(old->size, new->size);
    if (common == size && memcmp(old->bytes, new->bytes, size) == 0)
        return;
    for (size_t i = 0; i < size && !is_settled(scan); i++) {
        if (i < common && old->bytes[i] == new->bytes[i])
            continue;
        if (offset + i >= MAX(scan->begin, scan->joins_until))
            scan->found = offset + i;
        scan->joins_until = offset + i + 1 + BYTE_DIFF_GAP;
    }
}

static bool run_scan(ByteDiff *diff, Scan scan, uint64_t *found, Work *work, Error *error)
{
    Buffer bytes[SIDE_COUNT] = {{0}};
    bool ok = true;
    scan.found = NO_OFFSET;
    for (uint64_t at = scan.begin - MIN(scan.begin, BYTE_DIFF_GAP);
         ok && at < scan.end && !is_settled(&scan); at += CHUNK_BYTES) {
        ok = byte_diff_read(diff, at, (size_t)MIN(scan.end - at, CHUNK_BYTES), bytes, work, error);
        if (ok)
            scan_chunk(&scan, at, &bytes[SIDE_OLD], &bytes[SIDE_NEW]);
    }
    *found = scan.found;
    buffer_free(&bytes[SIDE_OLD]);
    buffer_free(&bytes[SIDE_NEW]);
    return ok;
}

bool byte_diff_find(ByteDiff *diff, uint64_t from, bool forwards, uint64_t *found, Work *work,
                    Error *error)
{
    /* No range starts past the first byte that only one side has. */
    const uint64_t shorter = MIN(side_size(diff, SIDE_OLD), side_size(diff, SIDE_NEW));
    uint64_t end = MIN(shorter + 1, byte_diff_size(diff));
    if (forwards)
        return run_scan(diff, (Scan){.begin = from, .end = end, .wants_first = true}, found, work,
                        error);
    /* Each step back would start a compressed side over, so it gets a single pass. */
    uint64_t stride = STRIDE_BYTES;
    for (Side side = 0; side < SIDE_COUNT; side++)
        if (diff->sides[side] && diff->sides[side]->sequential)
            stride = end;
    *found = NO_OFFSET;
    for (end = MIN(end, from); end > 0 && *found == NO_OFFSET; end -= MIN(end, stride))
        if (!run_scan(diff, (Scan){.begin = end - MIN(end, stride), .end = end}, found, work,
                      error))
            return false;
    return true;
}
