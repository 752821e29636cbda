/*
 * A lane of literals: context mixing, bit by bit. The end of the match before each run of literals
 * goes into the history as the base has it, so that a run is predicted from its real neighbours.
 */
#include <string.h>

#include "core/base/arithmetic.h"
#include "core/base/memory.h"
#include "core/delta/model_bucket.h"
#include "core/delta/model_lane.h"
#include "core/delta/model_word.h"

enum {
    CONTEXTS = 8,
    STUDIED_CONTEXTS = 4, /* the first ones */
    INPUTS = CONTEXTS + 4,
    LEAD_BYTES = 8,           /* of history before the first byte, and at least before each run */
    AHEAD_BYTES = 8,          /* of the base, at least, are read at a run */
    CHUNK_BYTES = 4096,       /* read from the base at a time */
    MOST_RECALLED = 3 << 20,  /* bytes of the base that a lane keeps for repeats */
    MOST_STUDIED = 256 << 10, /* those of them that it also trains on */
    COUNT_LIMIT = 14,
    SURE_DOUBT = CHANCE_ONE / 40, /* a repeat that fails less often is not worth mixing for */
    SHORT_RUN = 12,               /* most often one word put in place of another */
    REPEATS = 2,
    LONGEST_REPEAT = 15,
    LONGEST_STRIDE = 4096,
};

/* A run of the lane's literals, and the matches beside it, if there are any. */
typedef struct {
    const Match *before, *after;
    uint32_t start, end;
} Run;

typedef ARRAY(Run) Runs;

/* An earlier place in the history with the same bytes before it. */
typedef struct {
    uint32_t *places;
    uint32_t next; /* 0 for none */
    unsigned length;
    Counter counters[LONGEST_REPEAT + 1][3][3];
} Repeat;

typedef struct {
    Lane *lane;
    const LiteralRange *range;
    uint32_t recalled, studied; /* how much of the end of each match */
    Buffer history;
    uint64_t recent; /* the last bytes of the history, the latest lowest */
    uint32_t word;
    BucketTable buckets;
    unsigned place_bits;
    Repeat repeats[REPEATS];
    /* Rows of pixels and tables of records: a byte that recurs at equal distances sets `stride`. */
    uint32_t last_seen[256], last_distance[256], stride, stride_candidate;
    uint32_t diagonal_hits; /* a bit for each of the run's last bytes: was it the base's? */
    unsigned run_at, run_left;
    uint32_t replaced; /* a hash of what a short run stands in for */
    uint8_t following; /* the base's first byte of the match after the run */
    unsigned streak;   /* bytes that the first repeat has had right */
    Counter gates[16][2][8];
    Counter order0[2][256], diagonal_counters[4][16][3][8];
    Weights weights[4][4][3];
} LiteralModel;

static uint32_t *repeat_place(const LiteralModel *model, unsigned which)
{
    const uint32_t older = which == 0 ? (uint32_t)(model->recent >> 32) : 0;
    const uint32_t hash = hash_pair(older * HASH_SPREAD, (uint32_t)model->recent);
    return &model->repeats[which].places[hash >> (32 - model->place_bits)];
}

/* Takes the latest place with the same last bytes, unless fewer agree than at the current one. */
static void seek_repeat(LiteralModel *model, unsigned which)
{
    Repeat *repeat = &model->repeats[which];
    const uint32_t place = *repeat_place(model, which);
    const uint8_t *there = model->history.bytes + place,
                  *here = model->history.bytes + model->history.size;
    if (place == repeat->next || repeat->length == LONGEST_REPEAT)
        return;
    unsigned length = 0;
    while (length < MIN(place, LONGEST_REPEAT) && *--there == *--here)
        length++;
    if (length >= 3 && length >= repeat->length) {
        repeat->next = place;
        repeat->length = length;
    }
}

static void track_stride(LiteralModel *model, uint8_t byte)
{
    const uint32_t distance = (uint32_t)model->history.size - model->last_seen[byte];
    if (distance > 1 && distance <= LONGEST_STRIDE && distance == model->last_distance[byte]) {
        if (distance == model->stride_candidate)
            model->stride = distance;
        model->stride_candidate = distance;
    }
    model->last_seen[byte] = (uint32_t)model->history.size;
    model->last_distance[byte] = distance;
}

static void append(LiteralModel *model, uint8_t byte)
{
    for (unsigned which = 0; which < REPEATS; which++) {
        Repeat *repeat = &model->repeats[which];
        *repeat_place(model, which) = (uint32_t)model->history.size;
        if (repeat->next == 0)
            continue;
        const bool right = model->history.bytes[repeat->next++] == byte;
        repeat->length = right ? MIN(repeat->length + 1, LONGEST_REPEAT) : 0;
    }
    track_stride(model, byte);
    buffer_append_byte(&model->history, byte);
    model->recent = model->recent << 8 | byte;
    model->word = is_word_byte(byte) ? word_hash_on(model->word, byte) : 0;
}

/* 0 if the bits so far, in `node`, rule out `expected`; otherwise 1 plus its next bit. */
static unsigned expectation(unsigned expected, uint32_t node, int bit)
{
    return (expected | 256) >> (bit + 1) == node ? 1 + (expected >> bit & 1) : 0;
}

static void gather_contexts(const LiteralModel *model, uint8_t diagonal, uint8_t repeated,
                            uint32_t *contexts)
{
    const uint32_t recent = (uint32_t)model->recent;
    const uint8_t *above = model->history.bytes + model->history.size - model->stride;
    contexts[0] = recent & 0xff;
    contexts[1] = recent & 0xffff;
    contexts[2] = recent & 0xffffff;
    contexts[3] =
        model->word ? hash_pair(1, model->word) : hash_pair((uint8_t)(model->recent >> 32), recent);
    contexts[4] = diagonal | MIN(model->run_at, 2) << 8 | (model->diagonal_hits & 3) << 10;
    if (model->run_at + model->run_left <= SHORT_RUN)
        contexts[5] =
            model->replaced + model->run_at * HASH_SPREAD + (model->run_at ? recent & 0xff : 0);
    else
        contexts[5] =
            *above | MIN(model->stride, 64) << 8 | (unsigned)(above[-1] == (uint8_t)recent) << 16;
    contexts[6] = repeated | (recent & 0xff) << 8;
    contexts[7] = model->run_left <= 4
                      ? model->following | model->run_left << 24 | (recent & 0xff) << 16
                      : recent >> 8 & 0xffff;
}

/*
 * `diagonal` is the byte with which the match before would go on, and `repeated` has those of the
 * repeats. If `refuted`, the first repeat is known to be wrong.
 */
static uint8_t code_byte(LiteralModel *model, uint8_t diagonal, const uint8_t *repeated,
                         bool refuted, uint8_t byte)
{
    Repeat *far = &model->repeats[0], *near = &model->repeats[1];
    uint32_t contexts[CONTEXTS], node = 1, half = 1;
    gather_contexts(model, diagonal, repeated[1], contexts);
    Bucket *buckets[CONTEXTS];
    for (int at = 7; at >= 0; at--) {
        if (at % 4 == 3) {
            bucket_table_find(&model->buckets, contexts, CONTEXTS, node, buckets);
            half = 1;
        }
        const unsigned by_far = expectation(repeated[0], node, at),
                       by_near = expectation(repeated[1], node, at);
        const unsigned by_base = expectation(diagonal, node, at);
        Counter *counters[INPUTS];
        for (unsigned i = 0; i < CONTEXTS; i++)
            counters[i] = &buckets[i]->nodes[half - 1];
        counters[CONTEXTS] = &far->counters[far->length][refuted ? 2 : by_far == by_near][by_far];
        counters[CONTEXTS + 1] =
            &near->counters[near->length][refuted ? 2 : by_near == by_base][by_near];
        counters[CONTEXTS + 2] =
            &model
                 ->diagonal_counters[MIN(model->run_at, 3)][model->diagonal_hits & 15][by_base][at];
        counters[CONTEXTS + 3] = &model->order0[model->run_at == 0][node];
        Weights *weights =
            &model->weights[refuted ? 3 : MIN(model->run_at, 2)][by_near ? 1 + near->length / 6 : 0]
                           [model->run_left == 1 ? 2 : at / 4];
        const bool bit = coder_mixed(&model->lane->coder, counters, INPUTS, weights,
                                     (Pace){.count_limit = COUNT_LIMIT, .rate = 6}, byte >> at & 1);
        node = node << 1 | bit;
        half = half << 1 | bit;
    }
    return (uint8_t)node;
}

/* Within a repeat that has been reliable, one cheap bit says whether it goes on. */
static uint8_t code_literal(LiteralModel *model, uint8_t diagonal, uint8_t byte)
{
    uint8_t repeated[REPEATS];
    for (unsigned which = 0; which < REPEATS; which++) {
        seek_repeat(model, which);
        repeated[which] = model->history.bytes[model->repeats[which].next];
    }
    Coder *coder = &model->lane->coder;
    const uint8_t expected = repeated[0];
    const unsigned agreement =
        (expected == repeated[1]) + 2U * (expected == (uint8_t)model->recent) +
        4U * (expected == model->history.bytes[model->history.size - model->stride]);
    Counter *gate =
        &model->gates[MIN(model->streak / 4, 15)][model->repeats[0].length / 8][agreement];
    const bool sure = counter_chance(*gate) > CHANCE_ONE - SURE_DOUBT;
    if (sure && coder_counted(coder, gate, byte == expected))
        byte = expected;
    else
        byte = code_byte(model, diagonal, repeated, sure, byte);
    if (!sure)
        counter_learn(coder, gate, byte == expected, 255);
    model->streak = byte == expected ? model->streak + 1 : 0;
    return byte;
}

/* Trains the contexts that depend only on the last bytes. */
static void study_byte(LiteralModel *model, uint8_t byte)
{
    uint32_t contexts[CONTEXTS];
    gather_contexts(model, 0, 0, contexts);
    for (int low = 4; low >= 0; low -= 4) {
        Bucket *buckets[STUDIED_CONTEXTS];
        bucket_table_find(&model->buckets, contexts, STUDIED_CONTEXTS, (byte | 256U) >> (low + 4),
                          buckets);
        const unsigned half = (byte >> low & 15U) | 16;
        for (unsigned i = 0; i < STUDIED_CONTEXTS; i++)
            for (int at = 3; at >= 0; at--)
                counter_learn(&model->lane->coder, &buckets[i]->nodes[(half >> (at + 1)) - 1],
                              half >> at & 1, COUNT_LIMIT);
    }
}

/* Puts the end of a match into the history. */
static bool recall_match(LiteralModel *model, const Match *match, Error *error)
{
    uint8_t bytes[CHUNK_BYTES];
    for (uint32_t left = MIN(match->size, model->recalled); left > 0;) {
        const uint32_t size = MIN(left, CHUNK_BYTES);
        if (!lane_read(model->lane, (int64_t)(match->base + match->size - left), bytes, size,
                       error))
            return false;
        for (uint32_t i = 0; i < size; i++, left--) {
            if (left <= model->studied)
                study_byte(model, bytes[i]);
            append(model, bytes[i]);
        }
    }
    return true;
}

/* Tells one replacement from another: the run's size, and the word or the bytes at the diagonal. */
static uint32_t hash_replaced(const LiteralModel *model, const uint8_t *old)
{
    uint32_t hash = word_hash_on(model->word, old[0]);
    for (unsigned i = 1; i < AHEAD_BYTES && is_word_byte(old[i - 1]) && is_word_byte(old[i]); i++)
        hash = word_hash_on(hash, old[i]);
    return hash_pair(model->run_left, hash);
}

static bool code_run(LiteralModel *model, const Run *run, Error *error)
{
    const LiteralRange *range = model->range;
    const size_t start = run->start, end = run->end;
    const uint64_t diagonal = run->before ? run->before->base + run->before->size : 0;
    model->following = 0;
    if (run->after &&
        !lane_read(model->lane, (int64_t)run->after->base, &model->following, 1, error))
        return false;
    model->run_at = model->diagonal_hits = 0;
    for (size_t at = start, size; at < end; at += size) {
        uint8_t old[LITERAL_BLOCK_BYTES];
        size = MIN(end - at, LITERAL_BLOCK_BYTES - at % LITERAL_BLOCK_BYTES);
        if (range->packed[at / LITERAL_BLOCK_BYTES])
            continue;
        if (!lane_check(model->lane, error) ||
            !lane_read(model->lane, (int64_t)(diagonal + (at - start)), old, MAX(size, AHEAD_BYTES),
                       error))
            return false;
        model->run_left = (unsigned)(end - at);
        model->replaced = hash_replaced(model, old);
        for (size_t i = 0; i < size; i++) {
            const uint8_t plain = range->decoded ? 0 : model->lane->segment->literals.bytes[at + i];
            const uint8_t byte = code_literal(model, old[i], plain);
            if (range->decoded)
                range->decoded[at + i] = byte;
            append(model, byte);
            model->diagonal_hits = model->diagonal_hits << 1 | (byte == old[i]);
            model->run_at++;
            model->run_left--;
        }
    }
    return true;
}

static Runs list_runs(const Segment *segment, const LiteralRange *range)
{
    const Matches *matches = &segment->matches;
    Runs runs = {0};
    size_t start = 0;
    for (size_t i = 0; i <= matches->count; i++) {
        const Match *before = i > 0 ? &matches->items[i - 1] : NULL;
        const Match *after = i < matches->count ? &matches->items[i] : NULL;
        const uint32_t next = after ? after->target : segment->size;
        const size_t end = start + next - (before ? before->target + before->size : 0);
        const size_t from = MAX(start, range->start), to = MIN(end, range->end);
        if (from < to)
            array_push(&runs, (Run){.before = before,
                                    .after = after,
                                    .start = (uint32_t)from,
                                    .end = (uint32_t)to});
        start = end;
    }
    return runs;
}

/* How much of each match's end fits in `budget` bytes: a power of two, or 0. */
static uint32_t share_of(const Runs *runs, size_t budget)
{
    uint32_t share = 1 << 16;
    for (; share > 0; share /= 2) {
        size_t total = 0;
        for (size_t i = 0; i < runs->count; i++)
            total += runs->items[i].before ? MIN(runs->items[i].before->size, share) : 0;
        if (total <= budget)
            break;
    }
    return share;
}

bool lane_code_literals(Lane *lane, const LiteralRange *range, Error *error)
{
    const size_t size = range->end - range->start;
    Runs runs = list_runs(lane->segment, range);
    LiteralModel model = {.lane = lane,
                          .range = range,
                          .recalled =
                              MAX(share_of(&runs, MIN(size * 32, MOST_RECALLED)), LEAD_BYTES),
                          .studied = share_of(&runs, MIN(size * 4, MOST_STUDIED)),
                          .buckets = bucket_table_new(table_bits(size * 8, 17)),
                          .place_bits = table_bits(size * 16, 18),
                          .stride = 2};
    for (unsigned which = 0; which < REPEATS; which++)
        model.repeats[which].places =
            memory_zeroed((size_t)1 << model.place_bits, sizeof(uint32_t));
    memset(buffer_extend(&model.history, LEAD_BYTES), 0, LEAD_BYTES);
    bool ok = true;
    for (size_t i = 0; ok && i < runs.count; i++) {
        const Run *run = &runs.items[i];
        ok = (!run->before || recall_match(&model, run->before, error)) &&
             code_run(&model, run, error);
    }
    for (unsigned which = 0; which < REPEATS; which++)
        memory_free(model.repeats[which].places);
    bucket_table_free(&model.buckets);
    buffer_free(&model.history);
    array_free(&runs);
    return ok;
}
