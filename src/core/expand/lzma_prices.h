/*
 * What an LZMA encoder takes tokens to cost, in sixteenths of a bit. It looks lengths and distances
 * up in tables that it renews only now and then, so a prediction has to be as stale as they are.
 */
#ifndef SHIPDIFF_CORE_EXPAND_LZMA_PRICES_H
#define SHIPDIFF_CORE_EXPAND_LZMA_PRICES_H

#include "core/expand/lzma_model.h"

/* Whose choices are predicted. The numbers are part of the format. */
typedef enum {
    LZMA_SDK_9,  /* Unity up to 2017 */
    LZMA_SDK_19, /* Unity from 2019; 7-Zip */
    LZMA_XZ,     /* liblzma: as SDK 9, but its prices of lengths lag by a token */
    LZMA_DIALECT_COUNT
} LzmaDialect;

typedef struct {
    LzmaDialect dialect;
    unsigned enough; /* the "fast bytes": a match this long is taken without weighing others */
} LzmaEncoder;

enum {
    LZMA_PRICE_STEP_BITS = 4,
    LZMA_NEAR_GAPS = 128, /* those of the slots that are not aligned */
};

typedef uint32_t LzmaPrice;

typedef struct {
    LzmaPrice of[LZMA_PHASES][LZMA_LONGEST + 1];
    unsigned uses_in_phase[LZMA_PHASES], uses; /* since renewal */
    LzmaLengths before_last_use;               /* kept only for LZMA_XZ */
} LzmaLengthPrices;

typedef struct {
    const LzmaModel *model;
    LzmaEncoder encoder;
    uint8_t of_chance[1 << (LZMA_CHANCE_BITS - LZMA_PRICE_STEP_BITS)];
    LzmaLengthPrices match_lengths, repeat_lengths;
    LzmaPrice slots[LZMA_LENGTH_CLASSES][1 << LZMA_SLOT_BITS], footers[LZMA_NEAR_GAPS];
    LzmaPrice align[1 << LZMA_ALIGN_BITS];
    unsigned slot_uses, align_uses; /* since renewal */
} LzmaPrices;

/* `prices` start zeroed, and borrow the model. */
void lzma_prices_start(LzmaPrices *prices, const LzmaModel *model, LzmaEncoder encoder);
/* Counts the token that the model has just coded. */
void lzma_prices_count(LzmaPrices *prices, LzmaToken token);
/* Renews the tables that are due. An encoder does so when it has not looked ahead. */
void lzma_prices_renew(LzmaPrices *prices);

/* Of the literal at `here`, without the bit that announces it. `rival` is the newest distance. */
LzmaPrice lzma_literal_price(const LzmaPrices *prices, unsigned state, uint32_t position,
                             const uint8_t *here, uint32_t rival);

static inline LzmaPrice lzma_bit_price(const LzmaPrices *prices, LzmaChance chance, unsigned bit)
{
    return prices
        ->of_chance[(bit ? (1 << LZMA_CHANCE_BITS) - 1 - chance : chance) >> LZMA_PRICE_STEP_BITS];
}

/* Of the bits that tell a token's kind, and whether a repeat is of one byte. */
static inline LzmaPrice lzma_kind_price(const LzmaPrices *prices, unsigned state, unsigned phase,
                                        unsigned kind, bool is_long)
{
    const LzmaChances *chances = &prices->model->chances;
    LzmaPrice price = lzma_bit_price(prices, chances->is_copy[state][phase], kind != LZMA_LITERAL);
    if (kind != LZMA_LITERAL)
        price += lzma_bit_price(prices, chances->is_repeat[state], kind != LZMA_MATCH);
    for (unsigned i = 0; kind < LZMA_RECENTS && i <= kind && i < LZMA_RECENTS - 1; i++)
        price += lzma_bit_price(prices, chances->is_older[state][i], kind > i);
    if (kind == 0)
        price += lzma_bit_price(prices, chances->is_long[state][phase], is_long);
    return price;
}

static inline LzmaPrice lzma_distance_price(const LzmaPrices *prices, LzmaToken match)
{
    const uint32_t gap = match.distance - 1;
    return prices->slots[lzma_length_class(match.length)][lzma_slot_of(gap)] +
           (gap < LZMA_NEAR_GAPS ? prices->footers[gap]
                                 : prices->align[gap % (1 << LZMA_ALIGN_BITS)]);
}

#endif
