#include "io/infozip.h"

#include <string.h>
#include <sys/param.h>
#define ZLIB_CONST
#include <zlib.h>

#include "base/memory.h"
#include "io/deflate_block.h"

enum {
    HALF_WINDOW = 1 << 15,
    WINDOW = 2 * HALF_WINDOW,
    HASHES = 1 << 15,
    LOOKAHEAD = MATCH_MAX + MATCH_MIN + 1,
    MAX_DISTANCE = HALF_WINDOW - LOOKAHEAD,
    SLIDE_POSITION = WINDOW - LOOKAHEAD,
    SHORTEST_MATCH_MAX_DISTANCE = 4096,
    FIRST_EARLY_ENDING_LEVEL = 3,
    FIRST_LAZY_LEVEL = 4,
    PROBE_BYTES = 4096,
    PROBE_MIN_BYTES = 512, /* what is smaller is left to zlib, which nearly always agrees */
};

typedef struct {
    uint16_t good;  /* after a match this long, a quarter of the tries are made */
    uint16_t lazy;  /* a match this long is not put off; a greedy level indexes no longer one */
    uint16_t ample; /* a match this long ends the search */
    uint16_t tries;
} Effort;

static const Effort effort_of_level[] = {
    [1] = {4, 4, 8, 4},      [2] = {4, 5, 16, 8},        [3] = {4, 6, 32, 32},
    [4] = {4, 4, 16, 16},    [5] = {8, 16, 32, 32},      [6] = {8, 16, 128, 128},
    [7] = {8, 32, 128, 256}, [8] = {32, 128, 258, 1024}, [9] = {32, 258, 258, 4096},
};

typedef struct {
    Source *content;
    DeflateRecipe recipe;
    uint64_t loaded;
    bool exhausted;         /* a refill has found nothing more */
    uint32_t position, end; /* in `window` */
    int64_t block_start;    /* negative once it has slid out */
    DeflateToken held;      /* a lazy level's best for the byte before `position` */
    bool is_holding;
    DeflateBlock block;
    /* Chains of positions with the same hash. 0 ends a chain, so it is never matched. */
    uint16_t newest[HASHES], older[HALF_WINDOW];
    uint8_t window[WINDOW + LOOKAHEAD];
} Compressor;

static Compressor *compressor_new(Source *content, DeflateRecipe recipe)
{
    Compressor *compressor = memory_zeroed(1, sizeof *compressor);
    compressor->content = content;
    compressor->recipe = recipe;
    compressor->block.tokens = memory_resize(NULL, BLOCK_MAX_TOKENS, sizeof(DeflateToken));
    return compressor;
}

static void compressor_free(Compressor *compressor)
{
    free(compressor->block.tokens);
    buffer_free(&compressor->block.out);
    free(compressor);
}

static uint32_t token_size(DeflateToken token)
{
    return token.distance > 0 ? token.value : 1;
}

static void slide(Compressor *compressor)
{
    memcpy(compressor->window, compressor->window + HALF_WINDOW, HALF_WINDOW);
    compressor->position -= HALF_WINDOW;
    compressor->end -= HALF_WINDOW;
    compressor->block_start -= HALF_WINDOW;
    for (size_t i = 0; i < HASHES; i++)
        compressor->newest[i] = (uint16_t)(MAX(compressor->newest[i], HALF_WINDOW) - HALF_WINDOW);
    for (size_t i = 0; i < HALF_WINDOW; i++)
        compressor->older[i] = (uint16_t)(MAX(compressor->older[i], HALF_WINDOW) - HALF_WINDOW);
}

/* Once the content has run out, zip still slides its window and gzip does not. */
static bool refill(Compressor *compressor, Error *error)
{
    while (compressor->end - compressor->position < LOOKAHEAD) {
        if (compressor->position >= SLIDE_POSITION &&
            !(compressor->exhausted && compressor->recipe.flavour == FLAVOUR_GZIP))
            slide(compressor);
        uint8_t *room = compressor->window + compressor->end;
        const uint64_t left = compressor->content->size - compressor->loaded;
        if (left == 0) {
            compressor->exhausted = true;
            memset(room, 0, MATCH_MIN - 1);
            break;
        }
        const uint32_t step = (uint32_t)MIN(left, WINDOW - compressor->end);
        if (!source_read(compressor->content, compressor->loaded, room, step, error))
            return false;
        compressor->loaded += step;
        compressor->end += step;
    }
    return true;
}

/* Returns the position that had the same hash before. */
static uint32_t index_position(Compressor *compressor, uint32_t position)
{
    const uint8_t *bytes = compressor->window + position;
    const unsigned hash = (unsigned)(bytes[0] << 10 ^ bytes[1] << 5 ^ bytes[2]) % HASHES;
    const uint16_t before = compressor->newest[hash];
    compressor->older[position % HALF_WINDOW] = before;
    compressor->newest[hash] = (uint16_t)position;
    return before;
}

static uint32_t common_length(const uint8_t *left, const uint8_t *right)
{
    uint32_t length = 0;
    while (length + 8 <= MATCH_MAX && memcmp(left + length, right + length, 8) == 0)
        length += 8;
    while (length < MATCH_MAX && left[length] == right[length])
        length++;
    return length;
}

/*
 * The best match at `position` that is longer than `to_beat`, or else the literal. At the end of
 * the content, gzip lets the stale bytes of its window decide between candidates.
 */
static DeflateToken find_token(const Compressor *compressor, uint32_t candidate, uint32_t to_beat)
{
    const Effort effort = effort_of_level[compressor->recipe.level];
    const uint32_t position = compressor->position, left = compressor->end - position;
    const uint8_t *here = compressor->window + position;
    const DeflateToken literal = {.value = *here};
    if (candidate == 0 || position - candidate > MAX_DISTANCE || position > SLIDE_POSITION)
        return literal;
    const uint32_t ample =
        compressor->recipe.flavour == FLAVOUR_GZIP ? effort.ample : MIN(effort.ample, left);
    const uint32_t horizon = position - MIN(position, MAX_DISTANCE);
    uint32_t tries = to_beat >= effort.good ? effort.tries / 4U : effort.tries;
    uint32_t best = to_beat, distance = 0;
    do {
        const uint8_t *there = compressor->window + candidate;
        if (memcmp(there + best - 1, here + best - 1, 2) == 0) {
            const uint32_t length = common_length(there, here);
            if (length > best) {
                best = length;
                distance = position - candidate;
                if (length >= ample)
                    break;
            }
        }
        candidate = compressor->older[candidate % HALF_WINDOW];
    } while (candidate > horizon && --tries > 0);
    best = MIN(best, left);
    return best > to_beat ? (DeflateToken){(uint16_t)distance, (uint16_t)best} : literal;
}

static uint32_t block_size(const Compressor *compressor, uint32_t stop)
{
    return (uint32_t)(stop - compressor->block_start);
}

static void end_block(Compressor *compressor, uint32_t stop, bool is_last)
{
    const int64_t start = compressor->block_start;
    deflate_block_end(&compressor->block, start >= 0 ? compressor->window + start : NULL,
                      block_size(compressor, stop), is_last);
    compressor->block_start = stop;
}

/* `token` ends at `stop`. Ripeness is judged by `position`, which has not yet passed the token. */
static void emit(Compressor *compressor, DeflateToken token, uint32_t stop)
{
    DeflateBlock *block = &compressor->block;
    deflate_block_add(block, token);
    if (block->count == BLOCK_MAX_TOKENS ||
        (compressor->recipe.level >= FIRST_EARLY_ENDING_LEVEL &&
         deflate_block_is_ripe(block, block_size(compressor, compressor->position))))
        end_block(compressor, stop, false);
}

static void index_until(Compressor *compressor, uint32_t stop)
{
    for (uint32_t position = compressor->position + 1; position < stop; position++)
        index_position(compressor, position);
}

static void step_greedily(Compressor *compressor, uint32_t candidate)
{
    const DeflateToken token = find_token(compressor, candidate, MATCH_MIN - 1);
    const uint32_t stop = compressor->position + token_size(token);
    emit(compressor, token, stop);
    if (token_size(token) <= effort_of_level[compressor->recipe.level].lazy)
        index_until(compressor, stop);
    compressor->position = stop;
}

/* Holds each token back until the next byte has had the chance to start a longer match. */
static void step_lazily(Compressor *compressor, uint32_t candidate)
{
    const uint32_t position = compressor->position;
    const DeflateToken held = compressor->held;
    const uint32_t to_beat = MAX(token_size(held), MATCH_MIN - 1);
    const bool searches = to_beat < effort_of_level[compressor->recipe.level].lazy;
    DeflateToken token = find_token(compressor, searches ? candidate : 0, to_beat);
    if (token.value == MATCH_MIN && token.distance > SHORTEST_MATCH_MAX_DISTANCE)
        token = (DeflateToken){.value = compressor->window[position]};
    if (held.distance > 0 && token.distance == 0) {
        const uint32_t stop = position - 1 + held.value;
        emit(compressor, held, stop);
        index_until(compressor, stop);
        compressor->position = stop;
        compressor->held = (DeflateToken){0};
        compressor->is_holding = false;
        return;
    }
    if (compressor->is_holding)
        emit(compressor, (DeflateToken){.value = compressor->window[position - 1]}, position);
    compressor->held = token;
    compressor->is_holding = true;
    compressor->position++;
}

/* Adds one token at most. */
static void step(Compressor *compressor)
{
    const uint32_t candidate = index_position(compressor, compressor->position);
    if (compressor->recipe.level >= FIRST_LAZY_LEVEL)
        step_lazily(compressor, candidate);
    else
        step_greedily(compressor, candidate);
}

static bool hand_over(Buffer *out, Sink sink, Error *error)
{
    if (out->size == 0)
        return true;
    const bool ok = sink_write(sink, out->bytes, out->size, error);
    buffer_truncate(out, 0);
    return ok;
}

bool infozip_write(Source *content, DeflateRecipe recipe, bool is_trial, Sink sink, Work *work,
                   Error *error)
{
    Compressor *compressor = compressor_new(content, recipe);
    Buffer *out = &compressor->block.out;
    bool ok = true;
    for (;;) {
        const uint64_t before = compressor->loaded;
        ok = hand_over(out, sink, error) && refill(compressor, error) &&
             work_advance(work, 0, is_trial ? 0 : compressor->loaded - before, error);
        if (!ok || compressor->position == compressor->end)
            break;
        do
            step(compressor);
        while (compressor->end - compressor->position >= LOOKAHEAD && out->size == 0);
    }
    if (ok) {
        if (compressor->is_holding)
            deflate_block_add(&compressor->block, compressor->held);
        end_block(compressor, compressor->end, true);
        ok = hand_over(out, sink, error);
    }
    compressor_free(compressor);
    return ok;
}

/* The start of a deflate stream, decoded only as far as it is asked about. */
typedef struct {
    z_stream stream;
    uint8_t input[2 * PROBE_BYTES];
    uint8_t plain[PROBE_BYTES];
    bool ends_token[PROBE_BYTES];
} Probe;

/* Whether the byte at `offset` is a literal or the last of a match. */
static bool probe_ends_token(Probe *probe, uint32_t offset)
{
    z_stream *stream = &probe->stream;
    while (stream->total_out <= offset) {
        const size_t next = stream->total_out;
        stream->next_out = &probe->plain[next];
        stream->avail_out = 1;
        if (inflate(stream, Z_NO_FLUSH) != Z_OK || stream->avail_out > 0)
            return false;
        probe->ends_token[next] = (uint16_t)inflateMark(stream) == 0;
    }
    return probe->ends_token[offset];
}

static bool probe_has_token(Probe *probe, uint32_t offset, uint32_t size)
{
    for (uint32_t i = 0; i < size; i++)
        if (probe_ends_token(probe, offset + i) != (i + 1 == size))
            return false;
    return true;
}

/* Only tokens that the end of `start` cannot have changed are compared. */
static bool probe_level(Probe *probe, const uint8_t *start, uint32_t size, uint8_t level)
{
    Compressor *compressor =
        compressor_new(NULL, (DeflateRecipe){.level = level, .flavour = FLAVOUR_INFO_ZIP});
    memcpy(compressor->window, start, size);
    compressor->end = size;
    uint32_t compared = 0, offset = 0;
    bool agrees = true;
    while (agrees && compressor->position + LOOKAHEAD <= size) {
        step(compressor);
        if (compared < compressor->block.count) {
            const uint32_t covered = token_size(compressor->block.tokens[compared++]);
            agrees = probe_has_token(probe, offset, covered);
            offset += covered;
        }
    }
    compressor_free(compressor);
    return agrees;
}

/* A stored block shows no tokens, but one that is not the last has a few more bytes than tokens. */
static bool is_full_stored_block(const uint8_t *block)
{
    const unsigned size = block[1] | (unsigned)block[2] << 8;
    return block[0] == 0 && size >= BLOCK_MAX_TOKENS && size < BLOCK_MAX_TOKENS + PROBE_BYTES;
}

bool infozip_likely_levels(Source *content, Source *compressed, unsigned *levels, Error *error)
{
    *levels = 0;
    if (content->size < PROBE_MIN_BYTES)
        return true;
    Probe probe = {.stream.avail_in = (uInt)MIN(compressed->size, sizeof probe.input)};
    probe.stream.next_in = probe.input;
    uint8_t start[PROBE_BYTES];
    const uint32_t size = (uint32_t)MIN(content->size, sizeof start);
    if (!source_read(compressed, 0, probe.input, probe.stream.avail_in, error) ||
        !source_read(content, 0, start, size, error))
        return false;
    if (inflateInit2(&probe.stream, -MAX_WBITS) != Z_OK)
        return error_set(error, "%s: cannot start zlib", content->name);
    const bool is_stored = (probe.input[0] >> 1 & 3) == 0;
    for (uint8_t level = 1; level <= 9; level++)
        if (is_stored ? is_full_stored_block(probe.input) : probe_level(&probe, start, size, level))
            *levels |= 1U << level;
    inflateEnd(&probe.stream);
    return true;
}
