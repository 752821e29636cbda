#include "studio/encode/format_1_anchors.h"

#include "core/base/arithmetic.h"
#include "core/base/memory.h"
#include "core/delta/bytes.h"
#include "studio/encode/equal_run.h"
#include "studio/encode/matches.h"

enum {
    WINDOW_BYTES = 32, /* each byte leaves the rolling hash after this many more */
    LEAST_STRIDE = 256,
    MOST_BLOCKS = 1 << 23,
    READ_BYTES = 1 << 16,
    STRETCH_BYTES = 4 << 20, /* of a chunk, for one thread */
};

typedef struct {
    uint32_t check, block; /* `block` counts from 1, and is 0 in an empty slot */
} Slot;

struct BlockIndex {
    Source *base;
    uint64_t stride;
    unsigned bits;
    Slot *slots;
    uint64_t gear[256];
};

typedef struct {
    const BlockIndex *index;
    const Buffer *chunk;
    uint64_t expected;
    Matches *found; /* by stretch */
} Search;

static uint64_t roll(const BlockIndex *index, uint64_t hash, uint8_t byte)
{
    return (hash << (64 / WINDOW_BYTES)) + index->gear[byte];
}

static Slot *slot_of(const BlockIndex *index, uint64_t hash)
{
    return &index->slots[(hash * GOLDEN_RATIO) >> (64 - index->bits)];
}

static void index_block(BlockIndex *index, const uint8_t *window, uint64_t block)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < WINDOW_BYTES; i++)
        hash = roll(index, hash, window[i]);
    Slot *slot = slot_of(index, hash);
    if (slot->block == 0)
        *slot = (Slot){(uint32_t)(hash >> 32), (uint32_t)block + 1};
}

bool format_1_anchors_index(Source *base, BlockIndex **index, Work *work, Error *error)
{
    BlockIndex *made = *index = memory_alloc(sizeof *made);
    *made = (BlockIndex){.base = base, .stride = LEAST_STRIDE, .bits = 4};
    while (base->size / made->stride > MOST_BLOCKS)
        made->stride *= 2;
    while ((1U << made->bits) < 3 * (base->size / made->stride))
        made->bits++;
    made->slots = memory_zeroed(1U << made->bits, sizeof(Slot));
    for (uint64_t byte = 0, state = 0; byte < COUNT_OF(made->gear); byte++) {
        state = (state ^ (state >> 31) ^ (byte + 1)) * GOLDEN_RATIO;
        made->gear[byte] = state ^ (state >> 29);
    }
    uint8_t bytes[READ_BYTES];
    for (uint64_t start = 0; start < base->size; start += MAX(made->stride, READ_BYTES)) {
        const size_t size = MIN(base->size - start, READ_BYTES);
        if (!source_read(base, start, bytes, size, error) || !work_advance(work, 0, 0, error))
            return false;
        for (size_t at = 0; at + WINDOW_BYTES <= size; at += made->stride)
            index_block(made, bytes + at, (start + at) / made->stride);
    }
    return true;
}

void format_1_anchors_free(BlockIndex *index)
{
    if (index)
        free(index->slots);
    free(index);
}

/* The run in progress is tried first: where content repeats, the index knows only one place. */
static bool search_stretch(void *context, size_t stretch, unsigned thread, Error *error)
{
    (void)thread;
    const Search *search = context;
    const BlockIndex *index = search->index;
    uint32_t floor = (uint32_t)(stretch * STRETCH_BYTES);
    const uint32_t end = (uint32_t)MIN(search->chunk->size, floor + STRETCH_BYTES);
    uint64_t diagonal = search->expected, hash = 0;
    RunFinder finder = {.source = index->base, .chunk = search->chunk->bytes};
    for (uint32_t at = floor, start = floor; at < end;) {
        hash = roll(index, hash, search->chunk->bytes[at++]);
        const Slot *slot = slot_of(index, hash);
        if (slot->check != (uint32_t)(hash >> 32) || slot->block == 0 || at - start < WINDOW_BYTES)
            continue;
        Match run = {.base = diagonal + at - WINDOW_BYTES, .target = at - WINDOW_BYTES};
        if (!equal_run_grow(&finder, &run, floor, end, error))
            return false;
        if (run.size < SHORTEST_ANCHOR) {
            run = (Match){.base = (slot->block - 1) * index->stride, .target = at - WINDOW_BYTES};
            if (!equal_run_grow(&finder, &run, floor, end, error))
                return false;
        }
        /* Even a run that is too short is stepped over, or repeats would be compared again. */
        start = at = MAX(at, run.target + run.size);
        if (run.size >= SHORTEST_ANCHOR) {
            array_push(&search->found[stretch], run);
            diagonal = run.base - run.target;
            floor = run.target + run.size;
        }
    }
    return true;
}

bool format_1_anchors_find(const BlockIndex *index, const Buffer *chunk, uint64_t expected,
                           Matches *anchors, Work *work, Error *error)
{
    const size_t count =
        index->base->size < SHORTEST_ANCHOR ? 0 : DIVIDE_UP(chunk->size, STRETCH_BYTES);
    Search search = {.index = index,
                     .chunk = chunk,
                     .expected = expected,
                     .found = memory_zeroed(count, sizeof(Matches))};
    const bool ok = work_each(work, count, search_stretch, &search, error);
    matches_join(anchors, search.found, count);
    return ok;
}
