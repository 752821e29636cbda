/* Codes whether a field changed, then whether it is each guess in turn, and only then its bits. */
#include "core/delta/field_model.h"

enum {
    NO_GUESS = FIELD_GUESSES,
    RESIDUE_CONTEXTS = 4,
    QUICK_RESIDUE_CONTEXTS = 2,
};

bool field_code_changed(FieldModel *model, const Spot *spot, bool changed)
{
    const uint32_t votes = spot->against | spot->offered << FIELD_GUESSES;
    const uint32_t sort = spot->sort, leading = (spot->against & 0x3f) | sort << 6;
    Counter *first = field_counter(model, 0, votes | sort << 20, spot->trusts & 0xf);
    if (counter_is_sure(*first, model->sure_doubt)) {
        changed = coder_counted(&model->coder, first, changed);
    } else {
        Counter *const counters[] = {
            first,
            field_counter(model, 1, (spot->against & 3) | sort << 2, spot->before),
            field_counter(model, 2, sort, spot->pattern),
            field_counter(model, 3, leading, model->hits & 0xff),
            field_counter(model, 4, sort, spot->old | (spot->before & 0xff) << 16),
        };
        changed =
            coder_mixed(&model->coder, counters, COUNT_OF(counters), &model->changed_weights[sort],
                        (Pace){.count_limit = 127, .rate = 10, .eager = 1}, changed);
    }
    model->hits = model->hits << 1 | changed;
    return changed;
}

static bool code_is_guess(FieldModel *model, const Spot *spot, unsigned guess, uint32_t votes,
                          uint32_t open, bool right)
{
    const uint32_t trust = spot->trusts >> (2 * guess) & 3;
    Counter *first = field_counter(model, 5, votes | open << FIELD_GUESSES,
                                   trust | spot->sort << 2 | (spot->trusts & 0xc) << 8);
    if (counter_is_sure(*first, model->sure_doubt))
        return coder_counted(&model->coder, first, right);
    const uint32_t change = (spot->guesses[guess] - spot->old) & spot->mask;
    Counter *const counters[] = {
        first,
        field_counter(model, 6, votes, model->outcomes & 0xfff),
        field_counter(model, 7, votes, spot->before & 0xff),
        field_counter(model, 8, change, model->last),
        field_counter(model, 9, votes | model->agreed << FIELD_GUESSES, spot->sort),
    };
    return coder_mixed(&model->coder, counters, COUNT_OF(counters),
                       &model->guess_weights[model->layout.kind == CODE_ARM64][guess],
                       (Pace){.count_limit = 90, .rate = 8, .eager = 1}, right);
}

/* `count` is a constant, so that the loops unroll. */
static inline __attribute__((always_inline)) uint8_t code_residue_byte(FieldModel *model,
                                                                       const uint32_t *contexts,
                                                                       unsigned count,
                                                                       unsigned place, uint8_t byte)
{
    uint32_t node = 1, half = 1;
    Bucket *buckets[RESIDUE_CONTEXTS];
    for (int at = 7; at >= 0; at--) {
        if (at % 4 == 3) {
            bucket_table_find(&model->buckets, contexts, count, node | place << 5, buckets);
            half = 1;
        }
        Counter *counters[COUNT_OF(buckets)];
        for (unsigned i = 0; i < count; i++)
            counters[i] = &buckets[i]->nodes[half - 1];
        const bool bit =
            coder_mixed(&model->coder, counters, (int)count, &model->byte_weights[at / 4][place],
                        (Pace){.count_limit = 30, .rate = 8}, byte >> at & 1);
        node = node << 1 | bit;
        half = half << 1 | bit;
    }
    return (uint8_t)node;
}

/* As signed bytes, the lowest first, each after a bit that says whether any more are needed. */
static uint32_t code_residue(FieldModel *model, const Spot *spot, uint32_t origin, uint32_t residue)
{
    const uint32_t change = (origin - spot->old) & spot->mask;
    uint32_t sum = 0;
    for (unsigned place = 0; place < 4 && spot->mask >> (8 * place) != 0; place++) {
        const uint32_t rest = ((residue - sum) & spot->mask) >> (8 * place);
        const uint32_t old = spot->old >> (8 * place) & 0xff;
        if (place > 0) {
            Counter *const counters[] = {
                field_counter(model, 10, spot->sort, place),
                field_counter(model, 11, sum, place),
                field_counter(model, 12, spot->before & 0xff, place | old << 8),
            };
            if (!coder_mixed(&model->coder, counters, COUNT_OF(counters),
                             &model->byte_weights[place / 2][3 - place % 2],
                             (Pace){.count_limit = 60, .rate = 8}, rest != 0))
                break;
        }
        const uint32_t contexts[RESIDUE_CONTEXTS] = {
            spot->sort,
            place > 0 ? sum : model->last_residue,
            old | (spot->before & 0xff) << 8,
            (change >> (8 * place) & 0xff) | (place > 0 ? sum << 8 : (old & 15) << 8),
        };
        const uint8_t byte =
            model->level == DELTA_FAST
                ? code_residue_byte(model, contexts, QUICK_RESIDUE_CONTEXTS, place, (uint8_t)rest)
                : code_residue_byte(model, contexts, RESIDUE_CONTEXTS, place, (uint8_t)rest);
        sum += ((byte ^ 0x80U) - 0x80) << (8 * place);
    }
    model->last_residue = sum;
    return sum;
}

static uint32_t guess_or_old(const Spot *spot, unsigned guess)
{
    return guess == NO_GUESS ? spot->old : spot->guesses[guess];
}

/* Codes the distance from the guess that has been nearest for this sort of field. */
static uint32_t code_unguessed(FieldModel *model, const Spot *spot, uint32_t value)
{
    uint16_t *misses = model->misses[spot->sort];
    unsigned nearest = NO_GUESS;
    for (unsigned guess = 0; guess < FIELD_GUESSES; guess++)
        if ((spot->offered >> guess & 1) && misses[guess] + 64 < misses[nearest])
            nearest = guess;
    const uint32_t origin = guess_or_old(spot, nearest);
    value = (origin + code_residue(model, spot, origin, value - origin)) & spot->mask;
    for (unsigned guess = 0; guess <= NO_GUESS; guess++) {
        if (guess < NO_GUESS && (spot->offered >> guess & 1) == 0)
            continue;
        const uint32_t miss = value - guess_or_old(spot, guess);
        const int bits = 32 - __builtin_clz(MIN(miss & spot->mask, -miss & spot->mask) | 1);
        misses[guess] = (uint16_t)(misses[guess] + (bits * 256 - misses[guess]) / 16);
    }
    return value;
}

uint32_t field_code_value(FieldModel *model, const Spot *spot, uint32_t value)
{
    unsigned winner = NO_GUESS;
    uint32_t votes = 0;
    for (uint32_t open = spot->against; open != 0; open &= ~votes) {
        const unsigned guess = (unsigned)__builtin_ctz(open);
        votes = spot_votes(spot, spot->guesses[guess]);
        if (code_is_guess(model, spot, guess, votes, open,
                          (spot->guesses[guess] & spot->mask) == value)) {
            winner = guess;
            break;
        }
    }
    model->outcomes = model->outcomes << 4 | winner;
    model->agreed = winner == NO_GUESS ? 0 : votes;
    return winner == NO_GUESS ? code_unguessed(model, spot, value)
                              : spot->guesses[winner] & spot->mask;
}

/* The number of its bits, and then those bits. */
void field_code_calm(FieldModel *model)
{
    Coder *coder = &model->surprises;
    const uint32_t given = model->calm + 1;
    const unsigned given_bits = 31 - (unsigned)__builtin_clz(given | 1);
    uint32_t node = 1, number = 1;
    for (int at = 4; at >= 0; at--)
        node = node << 1 | coder_counted(coder, &model->calm_counters[model->calm_bits / 2][node],
                                         given_bits >> at & 1);
    const unsigned bits = model->calm_bits = node & 31;
    for (unsigned at = bits; at-- > 0;) {
        const bool bit = given >> at & 1;
        number = number << 1 |
                 (number < 32 ? coder_counted(coder, &model->calm_counters[16 + bits][number], bit)
                              : coder_bit(coder, CHANCE_ONE / 2, bit));
    }
    model->calm = field_is_decoding(model) ? number - 1 : 0;
}
