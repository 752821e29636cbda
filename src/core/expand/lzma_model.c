#include "core/expand/lzma_model.h"

#include <string.h>

enum {
    CERTAIN = 1 << LZMA_CHANCE_BITS,
    LEARNING_SHIFT = 5,
    NARROWEST_RANGE = 1 << 24,
    START_BYTES = 5,
};

LzmaRange lzma_range_writer(Buffer *out)
{
    return (LzmaRange){.out = out, .range = UINT32_MAX, .held_count = 1};
}

LzmaRange lzma_range_reader(Cursor *in)
{
    return (LzmaRange){.in = in, .range = UINT32_MAX, .low = cursor_be(in, START_BYTES)};
}

static void write_top_byte(LzmaRange *range)
{
    const unsigned top = (unsigned)(range->low >> 24), carry = top >> 8;
    if (top != 0xff) {
        for (; range->held_count > 0; range->held_count--, range->held = 0xff)
            buffer_append_byte(range->out, (uint8_t)(range->held + carry));
        range->held = (uint8_t)top;
    }
    range->held_count++;
    range->low = (range->low & (NARROWEST_RANGE - 1)) << 8;
}

void lzma_range_finish(LzmaRange *writer)
{
    for (unsigned i = 0; i < START_BYTES; i++)
        write_top_byte(writer);
}

/* A 0 takes the range's first `zero_width`, and a 1 the `one_width` after that. */
static inline unsigned narrow(LzmaRange *range, uint32_t zero_width, uint32_t one_width,
                              unsigned bit)
{
    if (!range->out)
        bit = range->low >= zero_width;
    if (bit)
        range->low = range->out ? range->low + zero_width : range->low - zero_width;
    range->range = bit ? one_width : zero_width;
    if (range->range < NARROWEST_RANGE) {
        range->range <<= 8;
        if (range->out)
            write_top_byte(range);
        else
            range->low = range->low << 8 | cursor_le(range->in, 1);
    }
    return bit;
}

static inline unsigned code_bit(LzmaRange *range, LzmaChance *chance, unsigned bit)
{
    const uint32_t width = (range->range >> LZMA_CHANCE_BITS) * *chance;
    bit = narrow(range, width, range->range - width, bit);
    *chance = (LzmaChance)(bit ? *chance - (*chance >> LEARNING_SHIFT)
                               : *chance + ((CERTAIN - *chance) >> LEARNING_SHIFT));
    return bit;
}

static uint32_t code_even_bits(LzmaRange *range, unsigned bits, uint32_t value)
{
    uint32_t coded = 0;
    while (bits-- > 0)
        coded = coded << 1 | narrow(range, range->range / 2, range->range / 2, value >> bits & 1);
    return coded;
}

static unsigned code_from_top(LzmaRange *range, LzmaChance *tree, unsigned bits, unsigned value)
{
    unsigned node = 1;
    for (unsigned i = bits; i-- > 0;)
        node = node << 1 | code_bit(range, &tree[node], value >> i & 1);
    return node - (1U << bits);
}

static unsigned code_from_bottom(LzmaRange *range, LzmaChance *tree, unsigned bits, unsigned value)
{
    unsigned coded = 0;
    for (unsigned i = 0, node = 1; i < bits; i++) {
        node = node << 1 | code_bit(range, &tree[node], value >> i & 1);
        coded |= (node & 1) << i;
    }
    return coded;
}

/* After a copy, the byte that would have continued it is the context for as long as they agree. */
static void code_literal(LzmaModel *model, LzmaRange *range, const uint8_t *here)
{
    const unsigned context =
        lzma_literal_context(model, model->position, model->position > 0 ? here[-1] : 0);
    bool agrees = !lzma_follows_literal(model->history.state);
    const unsigned rival = agrees ? *(here - model->history.recent[0]) : 0;
    for (unsigned i = 8, node = 1; i-- > 0;) {
        const unsigned rival_bit = rival >> i & 1;
        LzmaChance *tree = model->chances.literals[context][agrees ? 1 + rival_bit : 0];
        const unsigned bit = code_bit(range, &tree[node], range->out ? *here >> i & 1 : 0);
        agrees &= bit == rival_bit;
        node = node << 1 | bit;
    }
}

static uint16_t code_length(LzmaRange *range, LzmaLengths *lengths, unsigned phase, unsigned length)
{
    unsigned rank = length - LZMA_SHORTEST;
    if (!code_bit(range, &lengths->beyond_short, rank >= 8))
        rank = code_from_top(range, lengths->short_tree[phase], 3, rank);
    else if (!code_bit(range, &lengths->beyond_middle, rank >= 16))
        rank = 8 + code_from_top(range, lengths->middle_tree[phase], 3, rank - 8);
    else
        rank = 16 + code_from_top(range, lengths->long_tree, 8, rank - 16);
    return (uint16_t)(rank + LZMA_SHORTEST);
}

static uint32_t code_gap(LzmaRange *range, LzmaChances *chances, unsigned length, uint32_t gap)
{
    const unsigned slot = code_from_top(range, chances->slots[lzma_length_class(length)],
                                        LZMA_SLOT_BITS, lzma_slot_of(gap));
    const unsigned bits = lzma_footer_bits(slot);
    const uint32_t top = bits == 0 ? slot : (2U | (slot & 1)) << bits;
    if (slot < LZMA_FIRST_ALIGNED_SLOT)
        return top | code_from_bottom(range, chances->footers[slot], bits, gap);
    const uint32_t middle = code_even_bits(range, bits - LZMA_ALIGN_BITS, gap >> LZMA_ALIGN_BITS);
    return top | middle << LZMA_ALIGN_BITS |
           code_from_bottom(range, chances->align, LZMA_ALIGN_BITS, gap);
}

static LzmaToken code_copy(LzmaChances *chances, LzmaRange *range, unsigned state, unsigned phase,
                           LzmaToken token)
{
    LzmaToken coded = {.length = 1};
    if (!code_bit(range, &chances->is_repeat[state], token.kind != LZMA_MATCH)) {
        coded.kind = LZMA_MATCH;
        coded.length = code_length(range, &chances->match_lengths, phase, token.length);
        coded.distance = code_gap(range, chances, coded.length, token.distance - 1) + 1;
        return coded;
    }
    while (coded.kind < LZMA_RECENTS - 1 &&
           code_bit(range, &chances->is_older[state][coded.kind], token.kind > coded.kind))
        coded.kind++;
    if (coded.kind > 0 || code_bit(range, &chances->is_long[state][phase], token.length > 1))
        coded.length = code_length(range, &chances->repeat_lengths, phase, token.length);
    return coded;
}

LzmaToken lzma_model_code(LzmaModel *model, LzmaRange *range, LzmaToken token, const uint8_t *here)
{
    const unsigned state = model->history.state, phase = model->position & model->phase_mask;
    if (code_bit(range, &model->chances.is_copy[state][phase], token.kind != LZMA_LITERAL)) {
        token = code_copy(&model->chances, range, state, phase, token);
    } else {
        code_literal(model, range, here);
        token = LZMA_LITERAL_TOKEN;
    }
    lzma_history_add(&model->history, token);
    model->position += token.length;
    return token;
}

bool lzma_model_start(LzmaModel *model, uint8_t properties)
{
    const unsigned context_bits = properties % 9, literal_bits = properties / 9 % 5;
    const unsigned phase_bits = properties / 45;
    const LzmaChance even = CERTAIN / 2;
    for (size_t at = 0; at < sizeof model->chances; at += sizeof even)
        memcpy((uint8_t *)&model->chances + at, &even, sizeof even);
    model->history = (LzmaHistory){.recent = {1, 1, 1, 1}};
    model->position = 0;
    model->context_bits = context_bits;
    model->literal_mask = (1U << literal_bits) - 1;
    model->phase_mask = (1U << phase_bits) - 1;
    return 1U << (context_bits + literal_bits) <= LZMA_LITERAL_CONTEXTS &&
           model->phase_mask < LZMA_PHASES;
}
