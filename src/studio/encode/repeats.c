#include "studio/encode/repeats.h"

#include "core/base/arithmetic.h"
#include "core/base/memory.h"
#include "core/delta/kept_pages.h"
#include "core/delta/stream.h"
#include "studio/encode/equal_run.h"
#include "studio/encode/sampling.h"

enum {
    RARITY = 7,
    MOST_SLOT_BITS = 23,
    SHORTEST_REPEAT = 256,
    SHORTEST_SEQUEL = 32, /* on the diagonal of the repeat before */
    NEAR_KIB = 1024,      /* of literals, within which the compressor does better */
    SHORTEST_NEAR_REPEAT = 16 << 10,
};

typedef struct {
    uint64_t place; /* plus 1; 0 if the slot is empty */
    uint32_t check;
    uint32_t literal_kib; /* before it */
} Slot;

struct Repeats {
    uint64_t base_size;
    unsigned bits;
    Slot *slots;
    uint64_t literal_count; /* before the gap in hand */
    uint64_t distance;      /* of the last repeat */
    Buffer pages;           /* 1 for each that is read */
    bool found_any;
    uint64_t start; /* of the chunk */
    RunFinder finder;
};

Repeats *repeats_new(Source *target, uint64_t base_size)
{
    Repeats *made = memory_zeroed(1, sizeof *made);
    made->base_size = base_size;
    made->finder.source = target;
    for (made->bits = 4;
         made->bits < MOST_SLOT_BITS && (1U << made->bits) < target->size >> RARITY;)
        made->bits++;
    made->slots = memory_zeroed(1U << made->bits, sizeof(Slot));
    const size_t pages = kept_pages_count(target->size);
    memset(buffer_extend(&made->pages, pages), 0, pages);
    return made;
}

void repeats_free(Repeats *repeats)
{
    if (!repeats)
        return;
    free(repeats->slots);
    buffer_free(&repeats->pages);
    free(repeats);
}

/* Gives the first place that had this sample, as far as the table knows. */
static Slot recall(Repeats *repeats, uint64_t hash, uint64_t place, uint32_t literal_kib)
{
    Slot *slot = &repeats->slots[hash >> (64 - repeats->bits)];
    if (slot->place == 0 || slot->check != (uint32_t)hash)
        *slot = (Slot){place + 1, (uint32_t)hash, literal_kib};
    return *slot;
}

static void add_repeat(Repeats *repeats, Match run, Matches *matches)
{
    const unsigned page_bits = kept_pages_bits(repeats->finder.source->size);
    for (uint64_t page = run.base >> page_bits; page <= (run.base + run.size - 1) >> page_bits;
         page++)
        repeats->pages.bytes[page] = 1;
    repeats->found_any = true;
    repeats->distance = repeats->start + run.target - run.base;
    run.base += repeats->base_size;
    array_push(matches, run);
}

/* A repeat may not overlap what it reads. */
static bool grow_repeat(Repeats *repeats, Match *run, uint32_t floor, uint32_t end, Error *error)
{
    const uint64_t distance = repeats->start + run->target - run->base;
    const bool ok = equal_run_grow(&repeats->finder, run, floor,
                                   (uint32_t)MIN(end, run->target + distance), error);
    run->size = (uint32_t)MIN(run->size, distance);
    return ok;
}

static bool is_worthwhile(const Repeats *repeats, const Match *run, uint32_t kib_between)
{
    if (repeats->start + run->target - run->base == repeats->distance)
        return run->size >= SHORTEST_SEQUEL;
    const bool is_near = run->base >= repeats->start && kib_between < NEAR_KIB;
    return run->size >= (is_near ? SHORTEST_NEAR_REPEAT : SHORTEST_REPEAT);
}

static bool search_gap(Repeats *repeats, uint32_t floor, uint32_t end, Matches *matches,
                       Error *error)
{
    const uint8_t *bytes = repeats->finder.chunk;
    const size_t limit = end - floor < SHORTEST_REPEAT ? 0 : sample_limit(end);
    for (size_t at = floor; (at = sample_next(bytes, at, limit, RARITY)) < limit; at++) {
        /* Padding costs a compressor nothing. */
        if (bytes_load64(bytes + at) == bytes_load64(bytes + at + 8))
            continue;
        const uint32_t kib = (uint32_t)((repeats->literal_count + at - floor) >> 10);
        const Slot first = recall(repeats, sample_hash(bytes + at), repeats->start + at, kib);
        Match run = {.base = first.place - 1, .target = (uint32_t)at};
        if (run.base == repeats->start + at)
            continue;
        if (!grow_repeat(repeats, &run, floor, end, error))
            return false;
        at = MAX(at + 1, run.target + run.size) - 1;
        if (is_worthwhile(repeats, &run, kib - first.literal_kib)) {
            add_repeat(repeats, run, matches);
            repeats->literal_count += run.target - floor;
            floor = run.target + run.size;
        }
    }
    repeats->literal_count += end - floor;
    return true;
}

bool repeats_find(Repeats *repeats, const Buffer *chunk, uint64_t start, Matches *matches,
                  Error *error)
{
    Matches all = {0};
    uint32_t end = 0;
    bool ok = true;
    repeats->start = start;
    repeats->finder.chunk = chunk->bytes;
    for (size_t i = 0; ok && i < matches->count; i++) {
        ok = search_gap(repeats, end, matches->items[i].target, &all, error);
        array_push(&all, matches->items[i]);
        end = matches->items[i].target + matches->items[i].size;
    }
    ok = ok && search_gap(repeats, end, (uint32_t)chunk->size, &all, error);
    array_free(matches);
    *matches = all;
    return ok;
}

bool repeats_write_pages(const Repeats *repeats, Sink sink, Error *error)
{
    Buffer ending = {0};
    if (repeats->found_any) {
        stream_pack(&repeats->pages, &ending);
        binary_append_le(&ending, KEPT_PAGES_LENGTH_BYTES, ending.size);
    }
    buffer_append_byte(&ending, repeats->found_any);
    const bool ok = sink_write(sink, ending.bytes, ending.size, error);
    buffer_free(&ending);
    return ok;
}
