/*
 * A lane of literals: context mixing, bit by bit. The end of the match before each run of literals
 * goes into the history as the base has it, so that a run is predicted from its real neighbours.
 */
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"
#include "delta/model_lane.h"

enum {
    CONTEXTS = 7,
    INPUTS = CONTEXTS + 4,
    LEAD_BYTES = 8,           /* of history before the first byte, and at least before each run */
    CHUNK_BYTES = 4096,       /* read from the base at a time */
    MOST_RECALLED = 3 << 20,  /* bytes of the base that a lane keeps for repeats */
    MOST_STUDIED = 256 << 10, /* those of them that it also trains on */
    REPEATS = 2,
    LONGEST_REPEAT = 15,
    LONGEST_STRIDE = 4096,
};

/* The counters of one context for one half of a byte. */
typedef struct {
    uint32_t check;
    Counter nodes[15];
} Bucket;

/* An earlier place in the history with the same bytes before it. */
typedef struct {
    uint32_t *places;
    uint32_t next; /* 0 for none */
    unsigned length;
    Counter counters[LONGEST_REPEAT + 1][2][4];
} Repeat;

typedef struct {
    Lane *lane;
    const LiteralRange *range;
    uint32_t recalled, studied; /* how much of the end of each match */
    Buffer history;
    uint64_t recent; /* the last bytes of the history, the latest lowest */
    uint32_t word;
    Bucket *buckets;
    unsigned bucket_bits, place_bits;
    Repeat repeats[REPEATS];
    /* Rows of pixels and tables of records: a byte that recurs at equal distances sets `stride`. */
    uint32_t last_seen[256], last_distance[256], stride, stride_candidate;
    uint32_t diagonal_hits; /* a bit for each of the run's last bytes: was it the base's? */
    unsigned run_at;
    Counter order0[2][256], diagonal_counters[4][16][3][8];
    Weights weights[3][4][2];
} LiteralModel;

static Bucket *find_bucket(const LiteralModel *model, uint32_t hash)
{
    const size_t index = hash >> (32 - model->bucket_bits);
    Bucket *bucket = &model->buckets[index], *other = &model->buckets[index ^ 1];
    if (bucket->check == hash)
        return bucket;
    if (other->check == hash)
        return other;
    if ((other->nodes[0] & COUNTER_MOST) < (bucket->nodes[0] & COUNTER_MOST))
        bucket = other;
    *bucket = (Bucket){.check = hash};
    return bucket;
}

static void find_buckets(const LiteralModel *model, const uint32_t *contexts, uint32_t node,
                         Bucket **buckets)
{
    uint32_t hashes[CONTEXTS];
    for (uint32_t i = 0; i < CONTEXTS; i++) {
        hashes[i] = hash_pair((node * CONTEXTS + i) * 0x3d4d51cbU, contexts[i]);
        __builtin_prefetch(&model->buckets[hashes[i] >> (32 - model->bucket_bits)]);
    }
    for (unsigned i = 0; i < CONTEXTS; i++)
        buckets[i] = find_bucket(model, hashes[i]);
}

static uint32_t *repeat_place(const LiteralModel *model, unsigned which)
{
    const uint32_t older = which == 0 ? (uint32_t)(model->recent >> 32) : 0;
    const uint32_t hash = hash_pair(older * 0x3d4d51cbU, (uint32_t)model->recent);
    return &model->repeats[which].places[hash >> (32 - model->place_bits)];
}

/* Takes the latest place with the same last bytes, if more of them agree than at the current one.
 */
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

/* The history has room for it. */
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
    model->word = is_word_byte(byte) ? model->word * 773 + byte : 0;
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
    contexts[5] =
        *above | MIN(model->stride, 64) << 8 | (unsigned)(above[-1] == (uint8_t)recent) << 16;
    contexts[6] = repeated | (recent & 0xff) << 8;
}

/* `diagonal` is the byte with which the match before would go on. With `study`, it only learns. */
static uint8_t code_byte(LiteralModel *model, uint8_t diagonal, bool study, uint8_t byte)
{
    Coder *coder = &model->lane->coder;
    uint8_t repeated[REPEATS];
    for (unsigned which = 0; which < REPEATS; which++) {
        seek_repeat(model, which);
        repeated[which] = model->history.bytes[model->repeats[which].next];
    }
    uint32_t contexts[CONTEXTS], node = 1, half = 1;
    gather_contexts(model, diagonal, repeated[1], contexts);
    Bucket *buckets[CONTEXTS];
    for (int at = 7; at >= 0; at--) {
        if (at % 4 == 3) {
            find_buckets(model, contexts, node, buckets);
            half = 1;
        }
        Counter *counters[INPUTS];
        for (unsigned i = 0; i < CONTEXTS; i++)
            counters[i] = &buckets[i]->nodes[half - 1];
        bool bit = byte >> at & 1;
        if (study) {
            for (unsigned i = 0; i < CONTEXTS; i++)
                if (i != 4)
                    counter_learn(coder, counters[i], bit, 255);
        } else {
            Repeat *far = &model->repeats[0], *near = &model->repeats[1];
            const unsigned by_far = expectation(repeated[0], node, at),
                           by_near = expectation(repeated[1], node, at);
            const unsigned by_base = expectation(diagonal, node, at);
            counters[CONTEXTS] = &far->counters[far->length][by_far == by_near][by_far];
            counters[CONTEXTS + 1] = &near->counters[near->length][by_near == by_base][by_near];
            counters[CONTEXTS + 2] =
                &model->diagonal_counters[MIN(model->run_at, 3)][model->diagonal_hits & 15][by_base]
                                         [at];
            counters[CONTEXTS + 3] = &model->order0[model->run_at == 0][node];
            Weights *weights =
                &model->weights[MIN(model->run_at, 2)][by_near ? 1 + near->length / 6 : 0][at / 4];
            bit = coder_mixed(coder, counters, INPUTS, weights,
                              (Pace){.count_limit = 255, .rate = 2}, bit);
        }
        node = node << 1 | bit;
        half = half << 1 | bit;
    }
    return (uint8_t)node;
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
                code_byte(model, 0, true, bytes[i]);
            append(model, bytes[i]);
        }
    }
    return true;
}

/* Codes the literals from `start` to `end`, whose diagonal begins at `diagonal` in the base. */
static bool code_run(LiteralModel *model, size_t start, size_t end, uint64_t diagonal, Error *error)
{
    const LiteralRange *range = model->range;
    model->run_at = model->diagonal_hits = 0;
    for (size_t at = start, size; at < end; at += size) {
        uint8_t old[LITERAL_BLOCK_BYTES];
        size = MIN(end - at, LITERAL_BLOCK_BYTES - at % LITERAL_BLOCK_BYTES);
        if (range->packed[at / LITERAL_BLOCK_BYTES])
            continue;
        if (!lane_check(model->lane, error) ||
            !lane_read(model->lane, (int64_t)(diagonal + (at - start)), old, size, error))
            return false;
        for (size_t i = 0; i < size; i++) {
            const uint8_t plain = range->decoded ? 0 : model->lane->segment->literals.bytes[at + i];
            const uint8_t byte = code_byte(model, old[i], false, plain);
            if (range->decoded)
                range->decoded[at + i] = byte;
            append(model, byte);
            model->diagonal_hits = model->diagonal_hits << 1 | (byte == old[i]);
            model->run_at++;
        }
    }
    return true;
}

/* A run of the lane's literals, and the match before it, if there is one. */
typedef struct {
    const Match *match;
    uint32_t start, end;
} Run;

typedef ARRAY(Run) Runs;

static Runs list_runs(const Segment *segment, const LiteralRange *range)
{
    const Matches *matches = &segment->matches;
    Runs runs = {0};
    size_t start = 0;
    for (size_t i = 0; i <= matches->count; i++) {
        const Match *before = i > 0 ? &matches->items[i - 1] : NULL;
        const uint32_t next = i < matches->count ? matches->items[i].target : segment->size;
        const size_t end = start + next - (before ? before->target + before->size : 0);
        const size_t from = MAX(start, range->start), to = MIN(end, range->end);
        if (from < to)
            array_push(&runs, (Run){before, (uint32_t)from, (uint32_t)to});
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
            total += runs->items[i].match ? MIN(runs->items[i].match->size, share) : 0;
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
                          .bucket_bits = table_bits(size * 8, 17),
                          .place_bits = table_bits(size * 16, 19),
                          .stride = 2};
    model.buckets = memory_zeroed((size_t)1 << model.bucket_bits, sizeof *model.buckets);
    for (unsigned which = 0; which < REPEATS; which++)
        model.repeats[which].places =
            memory_zeroed((size_t)1 << model.place_bits, sizeof(uint32_t));
    memset(buffer_extend(&model.history, LEAD_BYTES), 0, LEAD_BYTES);
    bool ok = true;
    for (size_t i = 0; ok && i < runs.count; i++) {
        const Run *run = &runs.items[i];
        const uint64_t diagonal = run->match ? run->match->base + run->match->size : 0;
        ok = (!run->match || recall_match(&model, run->match, error)) &&
             code_run(&model, run->start, run->end, diagonal, error);
    }
    for (unsigned which = 0; which < REPEATS; which++)
        free(model.repeats[which].places);
    free(model.buckets);
    buffer_free(&model.history);
    array_free(&runs);
    return ok;
}
