#include "core/expand/lzma_prices.h"

#include "core/base/memory.h"

enum {
    FRACTION_BITS = 4,
    SDK_9_SLOT_USES = 128,
    SDK_9_ALIGN_USES = 16,
    SDK_19_USES = 64,
};

/* The negated logarithm, by squaring a mantissa of 16 bits once for each bit of the fraction. */
static uint8_t price_of_chance(uint32_t chance)
{
    unsigned exponent = 0;
    for (unsigned i = 0; i < FRACTION_BITS; i++)
        for (chance *= chance, exponent *= 2; chance > UINT16_MAX; chance /= 2)
            exponent++;
    return (uint8_t)((LZMA_CHANCE_BITS << FRACTION_BITS) - 15 - exponent);
}

static LzmaPrice price_from_top(const LzmaPrices *prices, const LzmaChance *tree, unsigned bits,
                                unsigned value)
{
    LzmaPrice price = 0;
    for (unsigned node = 1U << bits | value; node > 1; node /= 2)
        price += lzma_bit_price(prices, tree[node / 2], node & 1);
    return price;
}

static LzmaPrice price_from_bottom(const LzmaPrices *prices, const LzmaChance *tree, unsigned bits,
                                   unsigned value)
{
    LzmaPrice price = 0;
    for (unsigned node = 1; bits-- > 0; node = node << 1 | (value & 1), value /= 2)
        price += lzma_bit_price(prices, tree[node], value & 1);
    return price;
}

LzmaPrice lzma_literal_price(const LzmaPrices *prices, unsigned state, uint32_t position,
                             const uint8_t *here, uint32_t rival)
{
    const LzmaModel *model = prices->model;
    const LzmaChance(*trees)[256] =
        model->chances.literals[lzma_literal_context(model, position, here[-1])];
    if (lzma_follows_literal(state))
        return price_from_top(prices, trees[0], 8, *here);
    LzmaPrice price = 0;
    for (unsigned node = 256U | *here, other = 256U | *(here - rival); node > 1;
         node /= 2, other /= 2) {
        const LzmaChance *tree = trees[node / 2 == other / 2 ? 1 + (other & 1) : 0];
        price += lzma_bit_price(prices, tree[node / 2], node & 1);
    }
    return price;
}

static LzmaPrice length_price(const LzmaPrices *prices, const LzmaLengths *lengths, unsigned phase,
                              unsigned rank)
{
    const LzmaPrice first = lzma_bit_price(prices, lengths->beyond_short, rank >= 8);
    if (rank < 8)
        return first + price_from_top(prices, lengths->short_tree[phase], 3, rank);
    return first + lzma_bit_price(prices, lengths->beyond_middle, rank >= 16) +
           (rank < 16 ? price_from_top(prices, lengths->middle_tree[phase], 3, rank - 8)
                      : price_from_top(prices, lengths->long_tree, 8, rank - 16));
}

static void renew_phase(const LzmaPrices *prices, LzmaLengthPrices *table,
                        const LzmaLengths *lengths, unsigned phase)
{
    for (unsigned length = LZMA_SHORTEST; length <= prices->encoder.enough; length++)
        table->of[phase][length] = length_price(prices, lengths, phase, length - LZMA_SHORTEST);
    table->uses_in_phase[phase] = 0;
}

static void renew_lengths(const LzmaPrices *prices, LzmaLengthPrices *table,
                          const LzmaLengths *lengths)
{
    for (unsigned phase = 0; phase <= prices->model->phase_mask; phase++)
        renew_phase(prices, table, lengths, phase);
    table->uses = 0;
}

static void renew_slots(LzmaPrices *prices)
{
    const LzmaChances *chances = &prices->model->chances;
    for (unsigned slot = 0; slot < COUNT_OF(prices->slots[0]); slot++) {
        const unsigned even_bits =
            slot < LZMA_FIRST_ALIGNED_SLOT ? 0 : lzma_footer_bits(slot) - LZMA_ALIGN_BITS;
        for (unsigned i = 0; i < LZMA_LENGTH_CLASSES; i++)
            prices->slots[i][slot] =
                (even_bits << FRACTION_BITS) +
                price_from_top(prices, chances->slots[i], LZMA_SLOT_BITS, slot);
    }
    for (unsigned gap = 0; gap < LZMA_NEAR_GAPS; gap++) {
        const unsigned slot = lzma_slot_of(gap);
        prices->footers[gap] =
            price_from_bottom(prices, chances->footers[slot], lzma_footer_bits(slot), gap);
    }
    prices->slot_uses = 0;
}

static void renew_align(LzmaPrices *prices)
{
    for (unsigned i = 0; i < COUNT_OF(prices->align); i++)
        prices->align[i] =
            price_from_bottom(prices, prices->model->chances.align, LZMA_ALIGN_BITS, i);
    prices->align_uses = 0;
}

void lzma_prices_start(LzmaPrices *prices, const LzmaModel *model, LzmaEncoder encoder)
{
    prices->model = model;
    prices->encoder = encoder;
    for (unsigned i = 0; i < COUNT_OF(prices->of_chance); i++)
        prices->of_chance[i] = price_of_chance((2 * i + 1) << (LZMA_PRICE_STEP_BITS - 1));
    renew_lengths(prices, &prices->match_lengths, &model->chances.match_lengths);
    renew_lengths(prices, &prices->repeat_lengths, &model->chances.repeat_lengths);
    renew_slots(prices);
    renew_align(prices);
}

void lzma_prices_count(LzmaPrices *prices, LzmaToken token)
{
    if (token.length < LZMA_SHORTEST)
        return;
    const LzmaModel *model = prices->model;
    const bool is_match = token.kind == LZMA_MATCH;
    const unsigned phase = (model->position - token.length) & model->phase_mask;
    LzmaLengthPrices *table = is_match ? &prices->match_lengths : &prices->repeat_lengths;
    prices->slot_uses += is_match;
    prices->align_uses += token.distance > LZMA_NEAR_GAPS;
    table->uses++;
    const LzmaDialect dialect = prices->encoder.dialect;
    const LzmaLengths *lengths =
        is_match ? &model->chances.match_lengths : &model->chances.repeat_lengths;
    if (dialect != LZMA_SDK_19 && ++table->uses_in_phase[phase] == prices->encoder.enough - 1)
        renew_phase(prices, table, dialect == LZMA_XZ ? &table->before_last_use : lengths, phase);
    if (dialect == LZMA_XZ)
        table->before_last_use = *lengths;
}

void lzma_prices_renew(LzmaPrices *prices)
{
    const LzmaChances *chances = &prices->model->chances;
    if (prices->encoder.dialect != LZMA_SDK_19) {
        if (prices->slot_uses >= SDK_9_SLOT_USES)
            renew_slots(prices);
        if (prices->align_uses >= SDK_9_ALIGN_USES)
            renew_align(prices);
        return;
    }
    if (prices->match_lengths.uses >= SDK_19_USES) {
        renew_lengths(prices, &prices->match_lengths, &chances->match_lengths);
        renew_slots(prices);
        renew_align(prices);
    }
    if (prices->repeat_lengths.uses >= SDK_19_USES)
        renew_lengths(prices, &prices->repeat_lengths, &chances->repeat_lengths);
}
