/*
 * An LZMA stream, made again from its content: its tokens are predicted, and the detail corrects
 * those that the encoder chose otherwise. shipdiff-compact(5) specifies the detail.
 */
#include <string.h>

#include "core/base/arithmetic.h"
#include "core/base/memory.h"
#include "core/expand/lzma_predictor.h"
#include "core/expand/span_coder.h"
#include "core/io/packed_block.h"

enum {
    PROPERTY_BYTES = 5,
    SIZE_BYTES = 8,
    SMALLEST_DICTIONARY = 4096,
    LARGEST_DICTIONARY = 16 << 20,
    LEAST_ENOUGH = 5,
    STATES_SIZE = 1, /* the flags */
    HAS_END_TOKEN = 2,
    KIND_MASK = 7, /* a correction's first byte */
    IS_LISTED = 8,
    IS_FULL = 16,
    CHUNK_BYTES = 1 << 16,
    LONGEST_TOKEN_BYTES = 64,
    TRIAL_COPIES = 8192, /* an encoder is judged by the start of the stream that has so many */
    SMALL_DETAIL_BYTES = 256,
};

/* The likeliest first. */
static const LzmaEncoder known_encoders[] = {
    {LZMA_SDK_19, 64},
    {LZMA_SDK_9, 64},
    {LZMA_XZ, 64},
    {LZMA_SDK_19, 32},
    {LZMA_SDK_9, 32},
    {LZMA_SDK_9, 128},
    {LZMA_SDK_9, LZMA_LONGEST},
    {LZMA_SDK_19, LZMA_LONGEST},
    {LZMA_XZ, LZMA_LONGEST},
};

typedef struct {
    uint8_t properties[PROPERTY_BYTES];
    uint8_t flags;
    LzmaEncoder encoder;
} Header;

/* One way through the content, token by token. */
typedef struct {
    LzmaModel model;
    LzmaWindow window;
    LzmaPredictor *predictor;
} Walk;

static void walk_free(Walk *walk)
{
    if (!walk)
        return;
    lzma_predictor_free(walk->predictor);
    lzma_window_free(&walk->window);
    memory_free(walk);
}

/* NULL if the header is not valid, or asks for too much memory. */
static Walk *walk_new(Source *content, const Header *header)
{
    const uint64_t stated = binary_load_le(header->properties + 1, PROPERTY_BYTES - 1);
    const uint32_t dictionary = (uint32_t)MAX(stated, SMALLEST_DICTIONARY);
    const LzmaEncoder encoder = header->encoder;
    Walk *walk = memory_zeroed(1, sizeof *walk);
    if (!lzma_model_start(&walk->model, header->properties[0]) || content->size > UINT32_MAX ||
        MIN(dictionary, content->size) > LARGEST_DICTIONARY ||
        encoder.dialect >= LZMA_DIALECT_COUNT || encoder.enough < LEAST_ENOUGH ||
        encoder.enough > LZMA_LONGEST) {
        walk_free(walk);
        return NULL;
    }
    lzma_window_start(&walk->window, content, dictionary, encoder.enough);
    walk->predictor = lzma_predictor_new(&walk->model, &walk->window, encoder);
    return walk;
}

/* Where a token starts. */
typedef struct {
    LzmaWindow *window;
    uint32_t position;
    LzmaHistory history;
} Place;

static Place place_of(Walk *walk)
{
    return (Place){&walk->window, walk->model.position, walk->model.history};
}

/* How long a copy could be. 0 if it reaches outside the window. */
static unsigned full_length(const Place *place, LzmaToken copy)
{
    const LzmaWindow *window = place->window;
    const uint32_t distance = lzma_distance_of(&place->history, copy);
    if (distance == 0 || distance > MIN(place->position, window->dictionary))
        return 0;
    return lzma_agreement(lzma_window_at(window, place->position), distance, 0,
                          MIN(window->size - place->position, LZMA_LONGEST));
}

static bool fits(const Place *place, LzmaToken token)
{
    return token.kind == LZMA_LITERAL || (token.length >= (token.kind == 0 ? 1 : LZMA_SHORTEST) &&
                                          token.length <= full_length(place, token));
}

static void write_correction(const Place *place, LzmaToken token, Buffer *out)
{
    if (token.kind == LZMA_LITERAL) {
        buffer_append_byte(out, LZMA_LITERAL);
        return;
    }
    const LzmaMatches matches = lzma_window_matches(place->window, place->position);
    unsigned rank = 0;
    while (rank < matches.count &&
           matches.items[matches.count - 1 - rank].distance != token.distance)
        rank++;
    const bool is_listed = rank < matches.count;
    const bool is_full = token.length == full_length(place, token);
    buffer_append_byte(out, token.kind | (is_listed ? IS_LISTED : 0) | (is_full ? IS_FULL : 0));
    if (token.kind == LZMA_MATCH)
        binary_append_varint(out, is_listed ? rank : token.distance);
    if (!is_full)
        binary_append_varint(out, token.length);
}

static bool read_correction(const Place *place, Cursor *in, LzmaToken *token)
{
    const uint8_t code = (uint8_t)cursor_le(in, 1);
    *token = (LzmaToken){.length = 1, .kind = code & KIND_MASK};
    if (token->kind >= LZMA_LITERAL)
        return code == LZMA_LITERAL;
    if (token->kind == LZMA_MATCH)
        token->distance = (uint32_t)cursor_varint(in);
    if (code & IS_LISTED) {
        const LzmaMatches matches = lzma_window_matches(place->window, place->position);
        if (token->kind != LZMA_MATCH || token->distance >= matches.count)
            return false;
        token->distance = matches.items[matches.count - 1 - token->distance].distance;
    }
    token->length = (uint16_t)(code & IS_FULL ? full_length(place, *token) : cursor_varint(in));
    return !in->overrun && fits(place, *token);
}

/* The size of the content follows the properties in a bundle from before UnityFS. */
static bool read_header(Source *stored, uint64_t size, Header *header, Error *error)
{
    uint8_t start[PROPERTY_BYTES + SIZE_BYTES] = {0};
    if (!source_read(stored, 0, start, MIN(stored->size, sizeof start), error))
        return false;
    memcpy(header->properties, start, PROPERTY_BYTES);
    const bool states_size =
        stored->size > sizeof start && binary_load_le(start + PROPERTY_BYTES, SIZE_BYTES) == size;
    header->flags = states_size ? STATES_SIZE : 0;
    return true;
}

static bool decode(Source *stored, uint64_t size, Sink sink, Buffer *detail, Work *work,
                   Error *error)
{
    (void)detail;
    Header header;
    if (size > UINT32_MAX || stored->size > UINT32_MAX)
        return expansion_damaged(error);
    if (!read_header(stored, size, &header, error))
        return false;
    const LzmaBlock block = {.stored_size = (uint32_t)stored->size,
                             .plain_size = (uint32_t)size,
                             .most_mib = LARGEST_DICTIONARY >> 20,
                             .states_size = header.flags & STATES_SIZE};
    return packed_block_decode_lzma(stored, &block, sink, work, error);
}

/* Compares a stream's tokens with those predicted for one encoder. */
typedef struct {
    Source *content, *stored;
    Header header;
    size_t most_bytes; /* of corrections; it stops at more */
    bool is_trial;     /* it stops after TRIAL_COPIES, unless all was right so far */
    Buffer corrections;
    bool is_whole; /* the header and the corrections give the stream */
} Comparison;

typedef struct {
    Source *stored;
    uint64_t next; /* the offset of what follows the cursor's bytes */
    Cursor cursor;
    uint8_t bytes[CHUNK_BYTES];
} Input;

static bool top_up(Input *input, Work *work, Error *error)
{
    const size_t kept = input->cursor.size - input->cursor.at;
    if (kept >= LONGEST_TOKEN_BYTES || input->next >= input->stored->size)
        return true;
    const size_t added = MIN(sizeof input->bytes - kept, input->stored->size - input->next);
    memmove(input->bytes, input->bytes + input->cursor.at, kept);
    input->cursor = (Cursor){.bytes = input->bytes, .size = kept + added};
    input->next += added;
    return source_read(input->stored, input->next - added, input->bytes + kept, added, error) &&
           work_advance(work, 0, 0, error);
}

/* A writer ends on the very start of its range, so no other bytes have the same tokens. */
static bool is_at_end(const Input *input, const LzmaRange *range)
{
    return input->next == input->stored->size && input->cursor.at == input->cursor.size &&
           !input->cursor.overrun && range->low == 0;
}

static bool ends_as_written(Walk *walk, const Input *input, LzmaRange *range, Header *header)
{
    if (is_at_end(input, range))
        return true;
    const LzmaToken last = lzma_model_code(&walk->model, range, LZMA_END_TOKEN,
                                           lzma_window_at(&walk->window, walk->model.position));
    header->flags |= HAS_END_TOKEN;
    return last.kind == LZMA_MATCH && last.distance == 0 && last.length == LZMA_SHORTEST &&
           is_at_end(input, range);
}

static bool compare_tokens(Comparison *comparison, Walk *walk, Input *input, Work *work,
                           Error *error)
{
    Buffer *corrections = &comparison->corrections;
    LzmaRange range = lzma_range_reader(&input->cursor);
    if (range.low >= range.range)
        return true;
    for (uint64_t run = 0, copies = 0;;) {
        const Place place = place_of(walk);
        if (!lzma_window_move(&walk->window, place.position, error) || !top_up(input, work, error))
            return false;
        if (place.position == walk->window.size)
            break;
        const LzmaToken token = lzma_model_code(&walk->model, &range, lzma_predict(walk->predictor),
                                                lzma_window_at(&walk->window, place.position));
        if (lzma_predictor_learn(walk->predictor, token)) {
            run++;
        } else {
            if (!fits(&place, token))
                return true;
            binary_append_varint(corrections, run);
            write_correction(&place, token, corrections);
            run = 0;
        }
        const bool is_judged = token.length > 1 && ++copies == TRIAL_COPIES && comparison->is_trial;
        if (corrections->size > comparison->most_bytes || (is_judged && corrections->size > 0))
            return true;
    }
    comparison->is_whole = ends_as_written(walk, input, &range, &comparison->header);
    return true;
}

static bool compare(Comparison *comparison, Work *work, Error *error)
{
    Walk *walk = walk_new(comparison->content, &comparison->header);
    if (!walk)
        return true;
    Input *input = memory_zeroed(1, sizeof *input);
    input->stored = comparison->stored;
    input->next = PROPERTY_BYTES + (comparison->header.flags & STATES_SIZE ? SIZE_BYTES : 0);
    const bool ok =
        top_up(input, work, error) && compare_tokens(comparison, walk, input, work, error);
    memory_free(input);
    walk_free(walk);
    return ok;
}

/* Leaves in `best` the trial of the encoder that needs the fewest corrections. */
static bool try_encoders(const Comparison *blank, Comparison *best, Work *work, Error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(known_encoders); i++) {
        Comparison trial = *blank;
        trial.header.encoder = known_encoders[i];
        trial.is_trial = true;
        if (i > 0)
            trial.most_bytes = MIN(blank->most_bytes, best->corrections.size);
        ok = compare(&trial, work, error);
        if (i == 0 || trial.corrections.size < best->corrections.size) {
            buffer_free(&best->corrections);
            *best = trial;
        } else {
            buffer_free(&trial.corrections);
        }
        if (best->corrections.size == 0)
            break;
    }
    return ok;
}

static bool describe(Source *content, Source *stored, PackedSettings *settings, Buffer *detail,
                     bool *found, Work *work, Error *error)
{
    const uint64_t worthwhile = SMALL_DETAIL_BYTES + stored->size / 2;
    Comparison blank = {.content = content,
                        .stored = stored,
                        .most_bytes = MIN(worthwhile, DETAIL_LIMIT_BYTES - SMALL_DETAIL_BYTES)};
    Comparison best = {0};
    bool ok = read_header(stored, content->size, &blank.header, error) &&
              try_encoders(&blank, &best, work, error);
    if (ok && !best.is_whole && best.corrections.size <= blank.most_bytes) {
        blank.header.encoder = best.header.encoder;
        buffer_free(&best.corrections);
        best = blank;
        ok = compare(&best, work, error);
    }
    *settings = (PackedSettings){0};
    *found = ok && best.is_whole;
    if (*found) {
        buffer_append(detail, best.header.properties, PROPERTY_BYTES);
        buffer_append_byte(detail, best.header.flags);
        buffer_append_byte(detail, (uint8_t)best.header.encoder.dialect);
        binary_append_le(detail, 2, best.header.encoder.enough);
        buffer_append(detail, buffer_text(&best.corrections), best.corrections.size);
    }
    buffer_free(&best.corrections);
    return ok;
}

/* How many tokens are as predicted before the next correction. */
static uint64_t take_run(Cursor *corrections)
{
    return corrections->at < corrections->size ? cursor_varint(corrections) : UINT64_MAX;
}

static bool pass_on(Buffer *out, Sink sink, Work *work, Error *error)
{
    const bool ok =
        sink_write(sink, buffer_text(out), out->size, error) && work_advance(work, 0, 0, error);
    buffer_truncate(out, 0);
    return ok;
}

static bool write_tokens(Walk *walk, Cursor *corrections, LzmaRange *range, Sink sink, Work *work,
                         Error *error)
{
    uint64_t run = take_run(corrections);
    while (walk->model.position < walk->window.size) {
        const Place place = place_of(walk);
        if (!lzma_window_move(&walk->window, place.position, error))
            return false;
        LzmaToken token = lzma_predict(walk->predictor);
        if (run-- == 0) {
            if (!read_correction(&place, corrections, &token))
                return expansion_damaged(error);
            run = take_run(corrections);
        }
        lzma_model_code(&walk->model, range, token, lzma_window_at(&walk->window, place.position));
        lzma_predictor_learn(walk->predictor, token);
        if (place.position / CHUNK_BYTES != walk->model.position / CHUNK_BYTES &&
            !pass_on(range->out, sink, work, error))
            return false;
    }
    return (corrections->at == corrections->size && !corrections->overrun) ||
           expansion_damaged(error);
}

static bool encode(Source *content, PackedSettings settings, const Buffer *detail, Sink sink,
                   Work *work, Error *error)
{
    (void)settings;
    Cursor cursor = {.bytes = detail->bytes, .size = detail->size};
    Header header;
    binary_store_le(header.properties, PROPERTY_BYTES, cursor_le(&cursor, PROPERTY_BYTES));
    header.flags = (uint8_t)cursor_le(&cursor, 1);
    header.encoder.dialect = (LzmaDialect)cursor_le(&cursor, 1);
    header.encoder.enough = (unsigned)cursor_le(&cursor, 2);
    Walk *walk = header.flags <= (STATES_SIZE | HAS_END_TOKEN) ? walk_new(content, &header) : NULL;
    if (!walk)
        return expansion_damaged(error);
    Buffer out = {0};
    buffer_append(&out, header.properties, PROPERTY_BYTES);
    if (header.flags & STATES_SIZE)
        binary_append_le(&out, SIZE_BYTES, content->size);
    LzmaRange range = lzma_range_writer(&out);
    bool ok = write_tokens(walk, &cursor, &range, sink, work, error);
    if (ok) {
        if (header.flags & HAS_END_TOKEN)
            lzma_model_code(&walk->model, &range, LZMA_END_TOKEN, NULL);
        lzma_range_finish(&range);
        ok = pass_on(&out, sink, work, error);
    }
    buffer_free(&out);
    walk_free(walk);
    return ok;
}

const SpanCoder lzma_coder = {
    .decode = decode, .describe = describe, .encode = encode, .has_detail = true};
