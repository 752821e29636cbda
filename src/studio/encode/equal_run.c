#include "studio/encode/equal_run.h"

#include "core/base/arithmetic.h"
#include "core/delta/bytes.h"

enum {
    FIRST_READ_BYTES = 1024,
    BEHIND_BYTES = 256, /* read before a new place, for growing backwards */
};

/* Reads more at a time for as long as the places follow each other. */
static bool hold(RunFinder *finder, uint64_t place, Error *error)
{
    if (place - finder->start < finder->size)
        return true;
    const bool follows = place - finder->start < 2 * finder->size;
    const bool precedes = place + 1 == finder->start;
    const size_t wanted = follows || precedes
                              ? MIN(4 * finder->size + FIRST_READ_BYTES, sizeof finder->bytes)
                              : FIRST_READ_BYTES;
    finder->start = place - MIN(place, precedes ? wanted - 1 : BEHIND_BYTES);
    finder->size = MIN(wanted, finder->source->size - finder->start);
    return source_read(finder->source, finder->start, finder->bytes, finder->size, error);
}

static bool grow_forwards(RunFinder *finder, Match *run, uint32_t ceiling, Error *error)
{
    while (run->base + run->size < finder->source->size && run->target + run->size < ceiling) {
        if (!hold(finder, run->base + run->size, error))
            return false;
        const size_t at = run->base + run->size - finder->start;
        const size_t step = MIN(finder->size - at, ceiling - run->target - run->size);
        const size_t equal =
            bytes_common_prefix(finder->bytes + at, finder->chunk + run->target + run->size, step);
        run->size += (uint32_t)equal;
        if (equal < step)
            break;
    }
    return true;
}

bool equal_run_grow(RunFinder *finder, Match *run, uint32_t floor, uint32_t ceiling, Error *error)
{
    if (!grow_forwards(finder, run, ceiling, error))
        return false;
    for (; run->size > 0 && run->target > floor && run->base > 0; run->size++) {
        if (!hold(finder, run->base - 1, error))
            return false;
        if (finder->bytes[run->base - 1 - finder->start] != finder->chunk[run->target - 1])
            break;
        run->base--;
        run->target--;
    }
    return true;
}
