/*
 * A binary arithmetic coder, and the counters and the mixer that predict its bits. One body of code
 * serves both directions: a function takes the bit to encode and returns the bit that was coded,
 * so a model cannot differ between its encoder and its decoder.
 */
#ifndef SHIPDIFF_CORE_DELTA_MODEL_CODER_H
#define SHIPDIFF_CORE_DELTA_MODEL_CODER_H

#include <stdlib.h>

#include "core/base/binary.h"
#include "core/delta/bytes.h"

enum {
    CHANCE_ONE = 1 << 16, /* a chance is that of a 1 bit, out of this */
    LOGIT_MOST = 2815,    /* a logit is ln(p / (1 - p)), in 256ths */
    LOGIT_STEP = 64,
    LOGIT_POINTS = 2 * (LOGIT_MOST + 1) / LOGIT_STEP + 1,
    COUNTER_MOST = 1023,
    FORESEEN = 64, /* a bit whose chance was this near to certain teaches little */
    HASH_SPREAD = 0x3d4d51cb,
    MIXER_INPUTS = 12,
    MIXER_TRUSTS = 4,
    CODER_READ_AHEAD = 3, /* zeros that a decoder takes after the last byte of its input */
};

typedef struct {
    uint32_t low, high;
    uint32_t code; /* the next four bytes of `in` */
    Buffer *out;   /* NULL when decoding */
    Cursor in;     /* reads as zeros past its end */
    int16_t logits[CHANCE_ONE >> 4];
    uint16_t rates[COUNTER_MOST + 1];
} Coder;

/* A chance in the high 22 bits, with the top one flipped so that 0 is even odds; then a count. */
typedef uint32_t Counter;

/* Offsets from the weight that all start with. A counter's count chooses among its weights. */
typedef struct {
    int32_t of[MIXER_INPUTS][MIXER_TRUSTS];
} Weights;

/* How fast a mixture learns. */
typedef struct {
    unsigned count_limit; /* a counter moves by no less than about one part in this */
    int rate;
    int eager; /* how many of the first counters learn even from a bit that was foreseen */
} Pace;

extern const uint16_t coder_chances[LOGIT_POINTS];

void coder_start_encoding(Coder *coder, Buffer *out);
void coder_start_decoding(Coder *coder, Cursor in);
/* False if a decoder has not used exactly its input. */
bool coder_finish(Coder *coder);
/* Moves out the leading bytes that are settled. */
void coder_shift(Coder *coder);
/* The bits of an index into a table with room for `items`, but no more than `most`. */
unsigned table_bits(uint64_t items, unsigned most);

/* Whether a decoder has read further than any encoder's output would take it. */
static inline bool coder_overrun(const Coder *coder)
{
    return coder->in.at > coder->in.size + CODER_READ_AHEAD;
}

static inline bool coder_bit(Coder *coder, uint32_t chance, bool bit)
{
    const uint32_t middle =
        coder->low + (uint32_t)((uint64_t)(coder->high - coder->low) * chance >> 16);
    if (!coder->out)
        bit = coder->code <= middle;
    coder->high = bit ? middle : coder->high;
    coder->low = bit ? coder->low : middle + 1;
    if ((coder->low ^ coder->high) >> 24 == 0)
        coder_shift(coder);
    return bit;
}

/* Its high bits are the good ones. */
static inline uint32_t hash_pair(uint32_t first, uint32_t second)
{
    return (uint32_t)(((uint64_t)first << 32 | second) * GOLDEN_RATIO >> 32);
}

static inline uint32_t counter_chance(Counter counter)
{
    return (counter >> 16) ^ 0x8000;
}

static inline void counter_learn(const Coder *coder, Counter *counter, bool bit, unsigned limit)
{
    const uint32_t count = *counter & COUNTER_MOST;
    const int64_t chance = (*counter >> 10) ^ 0x200000;
    const int64_t step = ((bit ? 0x3fffff : 0) - chance) * coder->rates[count] >> 16;
    *counter += ((uint32_t)step << 10) + (count < limit);
}

/* Whether one outcome has a chance below `doubt`, so that mixing would gain next to nothing. */
static inline bool counter_is_sure(Counter counter, uint32_t doubt)
{
    return counter_chance(counter) - doubt >= CHANCE_ONE - 2 * doubt;
}

/* Codes a bit by one counter alone. */
static inline bool coder_counted(Coder *coder, Counter *counter, bool bit)
{
    bit = coder_bit(coder, counter_chance(*counter) | 1, bit);
    counter_learn(coder, counter, bit, COUNTER_MOST);
    return bit;
}

static inline int logit_chance(int64_t logit)
{
    logit = logit > LOGIT_MOST ? LOGIT_MOST : logit < -LOGIT_MOST ? -LOGIT_MOST : logit;
    const unsigned at = (unsigned)(logit + LOGIT_MOST + 1);
    const uint16_t *point = &coder_chances[at / LOGIT_STEP];
    return point[0] + (point[1] - point[0]) * (int)(at % LOGIT_STEP) / LOGIT_STEP;
}

/* One bit's prediction, between mixture_predict and mixture_learn. */
typedef struct {
    int32_t *weights[MIXER_INPUTS];
    int logits[MIXER_INPUTS];
    int chance;
} Mixture;

static inline __attribute__((always_inline)) void mixture_predict(Mixture *mixture,
                                                                  const Coder *coder,
                                                                  Counter *const *counters,
                                                                  int count, Weights *weights)
{
    const int32_t first_weight = 100000 / count;
    int64_t sum = 0;
#pragma GCC unroll 16
    for (int i = 0; i < count; i++) {
        const uint32_t seen = *counters[i] & COUNTER_MOST;
        int32_t *weight = &weights->of[i][(seen > 1) + (seen > 3) + (seen > 15)];
        mixture->weights[i] = weight;
        mixture->logits[i] = coder->logits[counter_chance(*counters[i]) >> 4];
        sum += ((int64_t)*weight + first_weight) * mixture->logits[i];
    }
    mixture->chance = logit_chance(sum >> 16);
}

static inline __attribute__((always_inline)) void mixture_learn(const Mixture *mixture,
                                                                const Coder *coder,
                                                                Counter *const *counters, int count,
                                                                Pace pace, bool bit)
{
    const int shortfall = (bit ? CHANCE_ONE : 0) - mixture->chance;
    if (abs(shortfall) < FORESEEN) {
        for (int i = 0; i < pace.eager; i++)
            counter_learn(coder, counters[i], bit, pace.count_limit);
        return;
    }
    const int miss = shortfall * pace.rate / 16;
#pragma GCC unroll 16
    for (int i = 0; i < count; i++) {
        /* The sum is unsigned because damaged input could drive a weight to wrap. */
        const int step = (mixture->logits[i] * miss + 0x2000) >> 14;
        *mixture->weights[i] = (int32_t)((uint32_t)*mixture->weights[i] + (uint32_t)step);
        counter_learn(coder, counters[i], bit, pace.count_limit);
    }
}

/* Codes a bit by the mixture of `count` counters, a constant so that the loops unroll. */
static inline __attribute__((always_inline)) bool coder_mixed(Coder *coder,
                                                              Counter *const *counters, int count,
                                                              Weights *weights, Pace pace, bool bit)
{
    Mixture mixture;
    mixture_predict(&mixture, coder, counters, count, weights);
    bit = coder_bit(coder, (uint32_t)mixture.chance, bit);
    mixture_learn(&mixture, coder, counters, count, pace, bit);
    return bit;
}

#endif
