/*
 * The index has the first sampled place of each stride of the base. A chunk is looked up at all its
 * sampled places, so a run of two strides is nearly always found.
 */
#include "studio/encode/anchors.h"

#include "core/base/arithmetic.h"
#include "core/base/memory.h"
#include "studio/encode/equal_run.h"
#include "studio/encode/matches.h"
#include "studio/encode/sampling.h"

enum {
    LEAST_STRIDE = 64,
    MOST_STRIDES = 3 << 23, /* with MOST_SLOT_BITS, an index of at most 256 MiB */
    MOST_SLOT_BITS = 25,
    BUCKET_SLOTS = 4,
    CHECK_BITS = 20,
    READ_BYTES = 1 << 16,
    STRETCH_BYTES = 4 << 20, /* for one thread */
    ROUND_STRETCHES = 16,
    LOOKAHEAD = 16, /* samples whose buckets are fetched from memory at one time */
    SHORTEST_RUN = 32,
};

#define NO_PLACE UINT64_MAX

struct AnchorIndex {
    Source *base;
    uint64_t stride;
    unsigned bits;
    uint64_t *slots; /* a place plus 1, above the low CHECK_BITS of its hash; 0 if empty */
};

typedef struct {
    uint64_t hash, place;
} Sample;

typedef ARRAY(Sample) Samples;

/* Stretches are sampled side by side, and then entered in order. */
typedef struct {
    const AnchorIndex *index;
    uint64_t start;
    Samples samples[ROUND_STRETCHES];
} Round;

typedef struct {
    const AnchorIndex *index;
    const Buffer *chunk;
    uint64_t expected;
    Matches *found; /* by stretch */
} Search;

/* The search of one stretch. */
typedef struct {
    Matches *runs;
    uint64_t diagonal; /* of the last anchor */
    uint32_t floor;    /* where that ended */
    uint32_t at, end;
    RunFinder on_diagonal, elsewhere;
} Scan;

static uint64_t *bucket_of(const AnchorIndex *index, uint64_t hash)
{
    return &index->slots[(hash >> (64 - index->bits)) / BUCKET_SLOTS * BUCKET_SLOTS];
}

static uint64_t check_of(uint64_t hash_or_slot)
{
    return hash_or_slot % (1U << CHECK_BITS);
}

/* The slot that has the hash, or else an empty one; NULL if the bucket is full of others. */
static uint64_t *slot_of(const AnchorIndex *index, uint64_t hash)
{
    uint64_t *bucket = bucket_of(index, hash);
    for (size_t i = 0; i < BUCKET_SLOTS; i++)
        if (bucket[i] == 0 || check_of(bucket[i]) == check_of(hash))
            return &bucket[i];
    return NULL;
}

static uint64_t place_of(const AnchorIndex *index, uint64_t hash)
{
    const uint64_t *slot = slot_of(index, hash);
    return slot && *slot != 0 ? (*slot >> CHECK_BITS) - 1 : NO_PLACE;
}

static bool sample_stretch(void *context, size_t stretch, unsigned thread, Error *error)
{
    (void)thread;
    Round *round = context;
    const AnchorIndex *index = round->index;
    const uint64_t first = round->start + stretch * STRETCH_BYTES;
    const uint64_t end = MIN(first + STRETCH_BYTES, index->base->size);
    Samples samples = round->samples[stretch];
    uint8_t bytes[READ_BYTES];
    bool ok = true;
    samples.count = 0;
    for (uint64_t start = first; ok && start < end; start += MAX(index->stride, READ_BYTES)) {
        const size_t size = MIN(end - start, READ_BYTES), limit = sample_limit(size);
        ok = source_read(index->base, start, bytes, size, error);
        for (size_t at = 0; ok && (at = sample_next(bytes, at, limit, SAMPLE_RARITY)) < limit;
             at = (at | (index->stride - 1)) + 1)
            array_push(&samples, (Sample){sample_hash(bytes + at), start + at});
    }
    round->samples[stretch] = samples;
    return ok;
}

static void enter_samples(AnchorIndex *index, const Samples *samples)
{
    for (size_t i = 0; i < samples->count; i++) {
        if (i + LOOKAHEAD < samples->count)
            __builtin_prefetch(bucket_of(index, samples->items[i + LOOKAHEAD].hash));
        const Sample sample = samples->items[i];
        uint64_t *slot = slot_of(index, sample.hash);
        if (slot && *slot == 0)
            *slot = (sample.place + 1) << CHECK_BITS | check_of(sample.hash);
    }
}

bool anchors_index(Source *base, AnchorIndex **index, Work *work, Error *error)
{
    AnchorIndex *made = *index = memory_alloc(sizeof *made);
    *made = (AnchorIndex){.base = base, .stride = LEAST_STRIDE, .bits = 4};
    while (base->size / made->stride > MOST_STRIDES)
        made->stride *= 2;
    while (made->bits < MOST_SLOT_BITS && (1U << made->bits) < base->size / made->stride * 3 / 2)
        made->bits++;
    /* Written now: a page of calloc's that is read first would be faulted in twice. */
    made->slots = memory_resize(NULL, 1U << made->bits, sizeof *made->slots);
    memset(made->slots, 0, sizeof *made->slots << made->bits);
    Round round = {.index = made};
    bool ok = true;
    for (; ok && round.start < base->size;
         round.start += (uint64_t)ROUND_STRETCHES * STRETCH_BYTES) {
        const size_t count =
            MIN(DIVIDE_UP(base->size - round.start, STRETCH_BYTES), ROUND_STRETCHES);
        ok = work_each(work, count, sample_stretch, &round, error);
        for (size_t i = 0; ok && i < count; i++)
            enter_samples(made, &round.samples[i]);
    }
    for (size_t i = 0; i < ROUND_STRETCHES; i++)
        array_free(&round.samples[i]);
    return ok;
}

void anchors_free(AnchorIndex *index)
{
    if (index)
        free(index->slots);
    free(index);
}

/* A run takes over what it covers of the short ones before it. */
static void add_run(Scan *scan, Match run)
{
    Matches *runs = scan->runs;
    while (runs->count > 0 && runs->items[runs->count - 1].target >= run.target)
        runs->count--;
    Match *last = runs->count > 0 ? &runs->items[runs->count - 1] : NULL;
    if (last)
        last->size = MIN(last->size, run.target - last->target);
    array_push(runs, run);
    if (run.size >= SHORTEST_ANCHOR) {
        scan->diagonal = run.base - run.target;
        scan->floor = run.target + run.size;
    }
}

/* The last anchor's diagonal is tried first: where content repeats, the index knows one place. */
static bool try_place(Scan *scan, uint32_t at, uint64_t place, Error *error)
{
    Match run = {.base = scan->diagonal + at, .target = at}, other = {.base = place, .target = at};
    if (!equal_run_grow(&scan->on_diagonal, &run, scan->floor, scan->end, error) ||
        (run.size < SHORTEST_ANCHOR && place != scan->diagonal + at &&
         !equal_run_grow(&scan->elsewhere, &other, scan->floor, scan->end, error)))
        return false;
    run = other.size > run.size ? other : run;
    /* Even a run that is too short is stepped over, or repeats would be compared again. */
    scan->at = MAX(at + 1, run.target + run.size);
    if (run.size >= SHORTEST_RUN)
        add_run(scan, run);
    return true;
}

static bool scan_some(const Search *search, Scan *scan, Error *error)
{
    const uint8_t *bytes = search->chunk->bytes;
    const size_t limit = sample_limit(scan->end);
    Sample samples[LOOKAHEAD];
    size_t count = 0, at = scan->at;
    for (; count < LOOKAHEAD && (at = sample_next(bytes, at, limit, SAMPLE_RARITY)) < limit; at++) {
        samples[count] = (Sample){sample_hash(bytes + at), at};
        __builtin_prefetch(bucket_of(search->index, samples[count++].hash));
    }
    for (size_t i = 0; i < count; i++) {
        const uint64_t place =
            samples[i].place < scan->at ? NO_PLACE : place_of(search->index, samples[i].hash);
        if (place != NO_PLACE && !try_place(scan, (uint32_t)samples[i].place, place, error))
            return false;
    }
    scan->at = count == 0 ? scan->end : MAX(scan->at, (uint32_t)at);
    return true;
}

static bool search_stretch(void *context, size_t stretch, unsigned thread, Error *error)
{
    (void)thread;
    const Search *search = context;
    Scan *scan = memory_zeroed(1, sizeof *scan);
    scan->runs = &search->found[stretch];
    scan->diagonal = search->expected;
    scan->floor = scan->at = (uint32_t)(stretch * STRETCH_BYTES);
    scan->end = (uint32_t)MIN(search->chunk->size, scan->at + STRETCH_BYTES);
    scan->on_diagonal.source = scan->elsewhere.source = search->index->base;
    scan->on_diagonal.chunk = scan->elsewhere.chunk = search->chunk->bytes;
    bool ok = true;
    while (ok && scan->at < scan->end)
        ok = scan_some(search, scan, error);
    free(scan);
    return ok;
}

bool anchors_find(const AnchorIndex *index, const Buffer *chunk, uint64_t expected, Matches *runs,
                  Work *work, Error *error)
{
    const size_t count =
        index->base->size < SHORTEST_ANCHOR ? 0 : DIVIDE_UP(chunk->size, STRETCH_BYTES);
    Search search = {.index = index,
                     .chunk = chunk,
                     .expected = expected,
                     .found = memory_zeroed(count, sizeof(Matches))};
    const bool ok = work_each(work, count, search_stretch, &search, error);
    matches_join(runs, search.found, count);
    return ok;
}
