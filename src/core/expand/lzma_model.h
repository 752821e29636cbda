/* LZMA's tokens and how they are range coded. One walk of the model serves reading and writing. */
#ifndef SHIPDIFF_CORE_EXPAND_LZMA_MODEL_H
#define SHIPDIFF_CORE_EXPAND_LZMA_MODEL_H

#include "core/base/binary.h"

enum {
    LZMA_SHORTEST = 2,
    LZMA_LONGEST = 273,
    LZMA_RECENTS = 4,
    LZMA_STATES = 12,
    LZMA_PHASES = 16, /* the most values that a position's low bits may take */
    LZMA_LITERAL_CONTEXTS = 16,
    LZMA_LENGTH_CLASSES = 4,
    LZMA_SLOT_BITS = 6,
    LZMA_FIRST_ALIGNED_SLOT = 14,
    LZMA_ALIGN_BITS = 4,
    LZMA_CHANCE_BITS = 11,
};

/* Kinds 0 to 3 repeat that recent distance. Only kind 0 may have a length of 1. */
enum {
    LZMA_MATCH = LZMA_RECENTS,
    LZMA_LITERAL
};

typedef struct {
    uint32_t distance; /* of an LZMA_MATCH, where 0 marks the end of the stream; otherwise 0 */
    uint16_t length;
    uint8_t kind;
} LzmaToken;

#define LZMA_LITERAL_TOKEN ((LzmaToken){.length = 1, .kind = LZMA_LITERAL})
#define LZMA_END_TOKEN ((LzmaToken){.length = LZMA_SHORTEST, .kind = LZMA_MATCH})

/* What the tokens so far leave to the next. */
typedef struct {
    uint32_t recent[LZMA_RECENTS];
    uint8_t state;
} LzmaHistory;

typedef uint16_t LzmaChance; /* that a bit is 0 */

typedef struct {
    LzmaChance beyond_short, beyond_middle;
    LzmaChance short_tree[LZMA_PHASES][8], middle_tree[LZMA_PHASES][8], long_tree[256];
} LzmaLengths;

typedef struct {
    LzmaChance is_copy[LZMA_STATES][LZMA_PHASES], is_long[LZMA_STATES][LZMA_PHASES];
    LzmaChance is_repeat[LZMA_STATES], is_older[LZMA_STATES][LZMA_RECENTS - 1];
    LzmaChance slots[LZMA_LENGTH_CLASSES][1 << LZMA_SLOT_BITS];
    LzmaChance footers[LZMA_FIRST_ALIGNED_SLOT][32], align[1 << LZMA_ALIGN_BITS];
    LzmaLengths match_lengths, repeat_lengths;
    LzmaChance literals[LZMA_LITERAL_CONTEXTS][3][256]; /* alone, then beside a 0 and a 1 bit */
} LzmaChances;

typedef struct {
    LzmaChances chances;
    LzmaHistory history;
    uint32_t position;
    uint32_t context_bits, literal_mask, phase_mask;
} LzmaModel;

/* Writes to `out`, or, if that is NULL, reads from `in`. */
typedef struct {
    Buffer *out;
    Cursor *in;
    uint64_t low; /* in reading, how far the stream lies above the range's start */
    uint32_t range;
    uint64_t held_count; /* of bytes that a carry may yet change: `held`, then 0xff's */
    uint8_t held;
} LzmaRange;

LzmaRange lzma_range_writer(Buffer *out);
void lzma_range_finish(LzmaRange *writer);
LzmaRange lzma_range_reader(Cursor *in);

/* False if the stream's first byte, `properties`, is not valid. */
MUST_CHECK bool lzma_model_start(LzmaModel *model, uint8_t properties);
/*
 * Writes `token`, or reads one, and moves past it. `here` is the content at the model's position,
 * with what lies before it. A reader takes its literals from there too.
 */
LzmaToken lzma_model_code(LzmaModel *model, LzmaRange *range, LzmaToken token, const uint8_t *here);

static inline bool lzma_follows_literal(unsigned state)
{
    return state < 7;
}

static inline uint8_t lzma_state_after(unsigned state, LzmaToken token)
{
    if (token.kind == LZMA_LITERAL)
        return (uint8_t)(state < 4 ? 0 : state - (state < 10 ? 3 : 6));
    if (!lzma_follows_literal(state))
        return token.kind == LZMA_MATCH ? 10 : 11;
    if (token.kind == LZMA_MATCH)
        return 7;
    return token.length > 1 ? 8 : 9;
}

static inline uint32_t lzma_distance_of(const LzmaHistory *history, LzmaToken token)
{
    return token.kind < LZMA_RECENTS ? history->recent[token.kind] : token.distance;
}

static inline void lzma_history_add(LzmaHistory *history, LzmaToken token)
{
    history->state = lzma_state_after(history->state, token);
    if (token.kind == LZMA_LITERAL)
        return;
    const uint32_t distance = lzma_distance_of(history, token);
    for (unsigned i = LZMA_RECENTS - 1; i > 0; i--)
        history->recent[i] = history->recent[i - (i <= token.kind)];
    history->recent[0] = distance;
}

static inline unsigned lzma_literal_context(const LzmaModel *model, uint32_t position,
                                            unsigned previous)
{
    return (position & model->literal_mask) << model->context_bits |
           previous >> (8 - model->context_bits);
}

static inline unsigned lzma_length_class(unsigned length)
{
    return length < LZMA_SHORTEST + LZMA_LENGTH_CLASSES ? length - LZMA_SHORTEST
                                                        : LZMA_LENGTH_CLASSES - 1;
}

/* A gap is a distance less one. Its slot tells its top two bits, and its footer the others. */
static inline unsigned lzma_slot_of(uint32_t gap)
{
    if (gap < 4)
        return gap;
    const unsigned top = 31 - (unsigned)__builtin_clz(gap);
    return 2 * top + (gap >> (top - 1) & 1);
}

static inline unsigned lzma_footer_bits(unsigned slot)
{
    return slot < 4 ? 0 : slot / 2 - 1;
}

#endif
