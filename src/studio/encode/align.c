/*
 * A diagonal is a place in the pool less a place in the chunk. The walk follows one diagonal, and
 * wherever a byte differs on it asks whether another would pay for the switch. Values are in
 * points: an equal byte earns one, which is about what it would cost as a literal, and a byte that
 * differs loses one.
 */
#include "studio/encode/align.h"

#include "core/base/arithmetic.h"
#include "core/base/memory.h"
#include "core/delta/bytes.h"
#include "studio/encode/matches.h"

enum {
    /* What a switch costs: to anywhere, to a diagonal nearby, and back to a recent one. */
    FAR_COST = 20,
    NEAR_COST = 9,
    RECENT_COST = 7,
    /* A far switch costs less the closer it is, since its offset has fewer bytes. */
    CLOSE_BYTES = 8 << 10,
    MIDDLING_BYTES = 1 << 20,
    HORIZON = 32, /* bytes past an equal run by which a diagonal is also judged */
    NEAR_BYTES = 24,
    BREAK_LOSS = 8,   /* a match ends where it has lost this much */
    LEAST_VALUE = 10, /* of a match that is kept */
    NEIGHBOURS = 2,   /* suffixes tried on either side */
    RECENT_DIAGONALS = 4,
    LONGEST_COMPARED = 1024,
    LOST_AFTER_BYTES = 256, /* of literals, after which nearby diagonals are no longer tried */
    BYTES_PER_LONGER_STEP = 4096,
    LONGEST_STEP = 16,
    TASK_BYTES = 256 << 10,
};

#define NO_DIAGONAL INT64_MIN

/* A stretch of the chunk between anchors, or a part of a long one. */
typedef struct {
    uint32_t start, end;
    const Match *before, *after; /* the anchors that touch it, or NULL */
} Gap;

typedef struct {
    const Pool *pool;
    const Buffer *chunk;
    ARRAY(Gap) gaps;
    ARRAY(size_t) tasks; /* the first gap of each, and then the count */
    Matches *found;      /* by task */
} Alignment;

typedef struct {
    const Pool *pool;
    const uint8_t *target;
    Matches *matches;
    uint32_t end;
    uint32_t start; /* from where `diagonal` has been followed */
    int64_t diagonal;
    int64_t recent[RECENT_DIAGONALS];
} Walk;

typedef struct {
    int64_t diagonal;
    int gain;
} Choice;

/* How many bytes from `at` on lie within both the gap and the pool. */
static size_t room(const Walk *walk, int64_t diagonal, uint32_t at)
{
    const int64_t size = (int64_t)walk->pool->bytes.size;
    if (diagonal < -(int64_t)at || diagonal + at >= size)
        return 0;
    return (size_t)MIN(size - diagonal - at, walk->end - at);
}

static const uint8_t *old_at(const Walk *walk, int64_t diagonal, uint32_t at)
{
    return walk->pool->bytes.bytes + (diagonal + at);
}

static bool is_equal(const Walk *walk, int64_t diagonal, uint32_t at)
{
    return room(walk, diagonal, at) > 0 && *old_at(walk, diagonal, at) == walk->target[at];
}

static size_t equal_run(const Walk *walk, int64_t diagonal, uint32_t at, size_t most)
{
    const size_t size = MIN(room(walk, diagonal, at), most);
    return size == 0 ? 0 : bytes_common_prefix(old_at(walk, diagonal, at), walk->target + at, size);
}

/* What the next `size` bytes are worth on a diagonal; as literals they are worth 0. */
static int value_of(const Walk *walk, int64_t diagonal, uint32_t at, size_t size)
{
    const size_t compared = MIN(room(walk, diagonal, at), size);
    const size_t equal =
        compared == 0 ? 0
                      : bytes_count_equal(old_at(walk, diagonal, at), walk->target + at, compared);
    return MAX(0, 2 * (int)equal - (int)size);
}

static void consider(const Walk *walk, int64_t diagonal, uint32_t at, int cost, Choice *best)
{
    const size_t run = equal_run(walk, diagonal, at, LONGEST_COMPARED);
    if (run < 2 || diagonal == walk->diagonal)
        return;
    const size_t reach = MIN(run + HORIZON, walk->end - at);
    const int exactly = (int)run - value_of(walk, walk->diagonal, at, run);
    const int roughly =
        value_of(walk, diagonal, at, reach) - value_of(walk, walk->diagonal, at, reach);
    const int gain = MAX(exactly, roughly) - cost;
    if (gain > best->gain)
        *best = (Choice){diagonal, gain};
}

static void consider_nearby(const Walk *walk, uint32_t at, Choice *best)
{
    for (int64_t diagonal = walk->diagonal - NEAR_BYTES; diagonal <= walk->diagonal + NEAR_BYTES;
         diagonal++)
        if (is_equal(walk, diagonal, at))
            consider(walk, diagonal, at, NEAR_COST + (llabs(diagonal - walk->diagonal) > 3), best);
}

static void consider_suffixes(const Walk *walk, uint32_t at, Choice *best)
{
    const int64_t rank =
        pool_rank(walk->pool, walk->target + at, MIN(walk->end - at, LONGEST_COMPARED));
    for (int64_t i = MAX(0, rank - NEIGHBOURS);
         rank >= 0 && i < MIN(rank + NEIGHBOURS, (int64_t)walk->pool->bytes.size); i++) {
        const int64_t diagonal = (int64_t)walk->pool->suffixes[i] - at;
        const int64_t distance =
            walk->diagonal == NO_DIAGONAL ? INT32_MAX : llabs(diagonal - walk->diagonal);
        const int discount = distance < CLOSE_BYTES ? 4 : distance < MIDDLING_BYTES ? 2 : 0;
        consider(walk, diagonal, at, FAR_COST - discount, best);
    }
}

/* Turns the diagonal's stretch up to `end` into matches, leaving out where it fares badly. */
static void close_diagonal(Walk *walk, uint32_t end)
{
    for (uint32_t at = walk->start; at < end;) {
        if (!is_equal(walk, walk->diagonal, at)) {
            at++;
            continue;
        }
        const uint32_t first = at;
        uint32_t best_end = at;
        int64_t value = 0, best = 0;
        while (at < end && value >= 0 && best - value <= BREAK_LOSS) {
            const uint32_t run = (uint32_t)equal_run(walk, walk->diagonal, at, end - at);
            value += run > 0 ? (int64_t)run : -1;
            at += MAX(run, 1);
            if (value > best) {
                best = value;
                best_end = at;
            }
        }
        /* What runs on into an anchor costs no match of its own. */
        if (best >= LEAST_VALUE || best_end == walk->end)
            pool_add_match(walk->pool, walk->matches, (uint32_t)(walk->diagonal + first), first,
                           best_end - first);
    }
}

/* The new diagonal takes over as far back from `at` as it does better than the old one. */
static void switch_diagonal(Walk *walk, int64_t diagonal, uint32_t at)
{
    uint32_t from = at;
    int own = 0, own_best = 0, lead = 0, best_lead = 0;
    for (uint32_t back = at; back > walk->start && own_best - own <= BREAK_LOSS; back--) {
        const bool equal = is_equal(walk, diagonal, back - 1);
        own += equal ? 1 : -1;
        own_best = MAX(own_best, own);
        lead += equal - is_equal(walk, walk->diagonal, back - 1);
        if (lead > best_lead) {
            best_lead = lead;
            from = back - 1;
        }
    }
    close_diagonal(walk, from);
    memmove(walk->recent + 1, walk->recent, sizeof walk->recent - sizeof *walk->recent);
    walk->recent[0] = walk->diagonal;
    walk->diagonal = diagonal;
    walk->start = from;
}

static Choice choose(const Walk *walk, uint32_t at, uint32_t unmatched)
{
    Choice best = {NO_DIAGONAL, 0};
    if (value_of(walk, walk->diagonal, at, HORIZON) < HORIZON - RECENT_COST) {
        for (size_t i = 0; i < RECENT_DIAGONALS; i++)
            consider(walk, walk->recent[i], at, RECENT_COST, &best);
        if (walk->diagonal != NO_DIAGONAL && unmatched < LOST_AFTER_BYTES)
            consider_nearby(walk, at, &best);
    }
    consider_suffixes(walk, at, &best);
    return best;
}

static int64_t diagonal_through(const Pool *pool, uint64_t base, uint32_t target)
{
    const int64_t place = pool_place(pool, base);
    return place < 0 ? NO_DIAGONAL : place - target;
}

static void align_gap(Walk *walk, const Gap *gap)
{
    walk->start = gap->start;
    walk->end = gap->end;
    walk->diagonal =
        gap->before
            ? diagonal_through(walk->pool, gap->before->base + gap->before->size, gap->start)
            : NO_DIAGONAL;
    for (uint32_t at = gap->start, matched = at; at < gap->end;) {
        const uint32_t run = (uint32_t)equal_run(walk, walk->diagonal, at, SIZE_MAX);
        at += run;
        matched = run >= POOL_SHORTEST_MATCH / 2 ? at : matched;
        if (at == gap->end)
            break;
        const Choice choice = choose(walk, at, at - matched);
        if (choice.diagonal != NO_DIAGONAL)
            switch_diagonal(walk, choice.diagonal, at);
        else /* Content that is all new is crossed in longer and longer steps. */
            at += MIN(1 + (at - matched) / BYTES_PER_LONGER_STEP, LONGEST_STEP);
    }
    if (gap->after)
        switch_diagonal(walk, diagonal_through(walk->pool, gap->after->base, gap->end), gap->end);
    close_diagonal(walk, gap->end);
}

static bool align_task(void *context, size_t task, unsigned thread, Error *error)
{
    (void)thread, (void)error;
    const Alignment *alignment = context;
    Walk walk = {.pool = alignment->pool,
                 .target = alignment->chunk->bytes,
                 .matches = &alignment->found[task]};
    for (size_t i = 0; i < RECENT_DIAGONALS; i++)
        walk.recent[i] = NO_DIAGONAL;
    for (size_t i = alignment->tasks.items[task]; i < alignment->tasks.items[task + 1]; i++) {
        const Gap *gap = &alignment->gaps.items[i];
        if (alignment->pool->bytes.size > 0)
            align_gap(&walk, gap);
        if (gap->after)
            matches_add(walk.matches, gap->after->base, gap->after->target, gap->after->size);
    }
    return true;
}

static void list_gaps(Alignment *alignment, const Matches *anchors)
{
    size_t load = TASK_BYTES;
    for (size_t i = 0; i <= anchors->count; i++) {
        const Match *before = i > 0 ? &anchors->items[i - 1] : NULL,
                    *after = i < anchors->count ? &anchors->items[i] : NULL;
        const uint32_t end = after ? after->target : (uint32_t)alignment->chunk->size;
        Gap gap = {.end = before ? before->target + before->size : 0};
        do {
            gap = (Gap){.start = gap.end, .end = MIN(end, gap.end + TASK_BYTES), .before = before};
            gap.after = gap.end == end ? after : NULL;
            if (load >= TASK_BYTES) {
                array_push(&alignment->tasks, alignment->gaps.count);
                load = 0;
            }
            array_push(&alignment->gaps, gap);
            load += gap.end - gap.start;
            before = NULL;
        } while (gap.end < end);
    }
    array_push(&alignment->tasks, alignment->gaps.count);
}

bool align_chunk(const Pool *pool, const Buffer *chunk, const Matches *anchors, Matches *matches,
                 Work *work, Error *error)
{
    Alignment alignment = {.pool = pool, .chunk = chunk};
    list_gaps(&alignment, anchors);
    const size_t count = alignment.tasks.count - 1;
    alignment.found = memory_zeroed(count, sizeof(Matches));
    const bool ok = work_each(work, count, align_task, &alignment, error);
    matches_join(matches, alignment.found, count);
    array_free(&alignment.gaps);
    array_free(&alignment.tasks);
    return ok;
}
