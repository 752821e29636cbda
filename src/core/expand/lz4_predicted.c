/* Format 2's coder of LZ4 blocks: a parser of our own, and corrections where it is wrong. */
#include "core/expand/lz4_corrections.h"
#include "core/expand/lz4_parsers.h"
#include "core/expand/span_coder.h"

/* The first byte of the settings. The second is the log of a search's tries. */
typedef enum {
    STYLE_OPTIMAL = 1,
    STYLE_LAZY,
    STYLE_OLD_LAZY,
    STYLE_GREEDY,
    STYLE_END
} Style;

enum {
    MOST_EFFORT = 15,
    OPTIMAL_EFFORT = 14,
    USUAL_EFFORT = 8, /* LZ4HC's level 9, the lowest that skips runs */
    /* Corrections that take more than this part of a block leave too little to gain. */
    WORTHWHILE_PART = 2,
    TRIFLING_BYTES = 16,
};

/* What is tried, in order. A tie goes to the earlier. */
static const PackedSettings usual_settings[] = {
    {{STYLE_OPTIMAL, OPTIMAL_EFFORT}}, /* LZ4HC's level 12: Unity since 2019.3 */
    {{STYLE_GREEDY, 0}},               /* plain LZ4 */
    {{STYLE_LAZY, USUAL_EFFORT}},      /* level 9 */
    {{STYLE_OLD_LAZY, USUAL_EFFORT}},  /* level 9 of liblz4 1.7 */
    {{STYLE_OLD_LAZY, MOST_EFFORT}},   /* its deepest lazy search: earlier Unity */
    {{STYLE_LAZY, 2}},                 /* levels 3 to 8 */
    {{STYLE_LAZY, 3}},
    {{STYLE_LAZY, 4}},
    {{STYLE_LAZY, 5}},
    {{STYLE_LAZY, 6}},
    {{STYLE_LAZY, 7}},
};

typedef struct {
    Buffer plain, stored;
    Lz4Index index;
    Lz4Matches predicted, actual;
} Block;

static bool block_load(Block *block, Source *content, Work *work, Error *error)
{
    if (!source_copy(content, sink_to_buffer(&block->plain), work, error))
        return false;
    lz4_index_build(&block->index, &block->plain);
    return true;
}

static void block_free(Block *block)
{
    buffer_free(&block->plain);
    buffer_free(&block->stored);
    lz4_index_free(&block->index);
    array_free(&block->predicted);
    array_free(&block->actual);
}

static bool is_valid(PackedSettings settings)
{
    const uint8_t style = settings.bytes[0], effort = settings.bytes[1];
    return style >= STYLE_OPTIMAL && style < STYLE_END &&
           effort <= (style < STYLE_GREEDY ? MOST_EFFORT : 0);
}

static bool predict(Block *block, PackedSettings settings, Work *work, Error *error)
{
    const uint8_t style = settings.bytes[0], effort = settings.bytes[1];
    const Lz4Search search = {.tries = 1 << effort,
                              .skips_runs = style == STYLE_OPTIMAL ||
                                            (style == STYLE_LAZY && effort >= USUAL_EFFORT),
                              .takes_rarest = style == STYLE_OPTIMAL,
                              .is_old = style == STYLE_OLD_LAZY};
    block->predicted.count = 0;
    if (style == STYLE_OPTIMAL)
        return lz4_parse_optimal(&block->index, &search, &block->predicted, work, error);
    if (style < STYLE_GREEDY)
        return lz4_parse_lazy(&block->index, &search, &block->predicted, work, error);
    lz4_parse_greedy(&block->plain, &block->predicted);
    return true;
}

/* Tries the guess, and then the usual settings until some need no corrections. */
static bool choose_settings(Block *block, PackedSettings *settings, Buffer *corrections, Work *work,
                            Error *error)
{
    const PackedSettings guess = is_valid(*settings) ? *settings : usual_settings[0];
    if (!predict(block, guess, work, error))
        return false;
    *settings = guess;
    lz4_corrections_write(&block->index, &block->predicted, &block->actual, corrections);
    for (size_t i = 0; corrections->size > 0 && i < COUNT_OF(usual_settings); i++) {
        const PackedSettings other = usual_settings[i];
        if (other.bytes[0] == guess.bytes[0] && other.bytes[1] == guess.bytes[1])
            continue;
        if (!predict(block, other, work, error))
            return false;
        Buffer rival = {0};
        lz4_corrections_write(&block->index, &block->predicted, &block->actual, &rival);
        if (rival.size < corrections->size) {
            buffer_truncate(corrections, 0);
            buffer_append(corrections, buffer_text(&rival), rival.size);
            *settings = other;
        }
        buffer_free(&rival);
    }
    return true;
}

static bool decode(Source *stored, uint64_t size, Sink sink, Buffer *detail, Work *work,
                   Error *error)
{
    return lz4_coder.decode(stored, size, sink, detail, work, error);
}

static bool describe(Source *content, Source *stored, PackedSettings *settings, Buffer *detail,
                     bool *found, Work *work, Error *error)
{
    *found = false;
    if (content->size > LZ4_LARGEST_BLOCK || stored->size > (uint64_t)2 * LZ4_LARGEST_BLOCK)
        return true;
    Block block = {0};
    bool ok = block_load(&block, content, NULL, error) &&
              source_append(stored, 0, (size_t)stored->size, &block.stored, error);
    if (ok && lz4_sequences_read(&block.plain, &block.stored, &block.actual)) {
        ok = choose_settings(&block, settings, detail, work, error);
        *found = ok && detail->size <= DETAIL_LIMIT_BYTES &&
                 detail->size <= stored->size / WORTHWHILE_PART + TRIFLING_BYTES;
    }
    block_free(&block);
    return ok;
}

static bool encode(Source *content, PackedSettings settings, const Buffer *detail, Sink sink,
                   Work *work, Error *error)
{
    if (content->size > LZ4_LARGEST_BLOCK || !is_valid(settings))
        return expansion_damaged(error);
    Block block = {0};
    const bool is_corrected = detail->size > 0;
    bool ok = block_load(&block, content, work, error) && predict(&block, settings, work, error);
    if (ok && is_corrected)
        ok = lz4_corrections_read(&block.index, &block.predicted, detail, &block.actual) ||
             expansion_damaged(error);
    if (ok) {
        lz4_sequences_write(&block.plain, is_corrected ? &block.actual : &block.predicted,
                            &block.stored);
        ok = sink_write(sink, block.stored.bytes, block.stored.size, error);
    }
    block_free(&block);
    return ok;
}

const SpanCoder predicted_lz4_coder = {
    .decode = decode, .describe = describe, .encode = encode, .has_detail = true};
