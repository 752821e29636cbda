/* What the parts of delta/fields.h share. */
#ifndef SHIPDIFF_CORE_DELTA_FIELD_MODEL_H
#define SHIPDIFF_CORE_DELTA_FIELD_MODEL_H

#include "core/base/arithmetic.h"
#include "core/delta/fields.h"
#include "core/delta/model_bucket.h"
#include "core/delta/model_coder.h"
#include "core/delta/moves.h"

enum {
    FIELD_GUESSES = 10,
    FIELD_SORTS = 80,
    FIELD_MARGIN = 64, /* bytes that can be read on both sides of a stretch */
    HEAT_BITS = 16,
    STEP_BITS = 12,
    LEAD_KINDS = 32,
    ARM64_REGISTERS = 32,
};

/* A field that may have changed, and what is known of it. */
typedef struct {
    uint32_t old, mask; /* `mask` has its bits, which are the low ones */
    unsigned sort;      /* below FIELD_SORTS; fields of one sort behave alike */
    uint32_t before;    /* what lies around it, in two ways */
    uint32_t pattern;
    uint32_t guesses[FIELD_GUESSES];
    uint32_t offered, against; /* a bit for each guess that there is, and that is not `old` */
    uint32_t trusts;           /* two bits for each */
} Spot;

/* The change last seen for a key. */
typedef struct {
    uint32_t change;
    uint16_t check;
    uint16_t trust; /* 0 for none, up to 3 */
} Change;

typedef enum {
    BY_GOAL, /* where a relative address points, in the base */
    BY_VALUE,
    BY_HALF,
    BY_LEB128,
    BY_WORD,
    BY_OPERAND,
    BY_PAGE,
} ChangeKey;

/* From one changed field to the next. */
typedef struct {
    uint16_t change;
    uint8_t bytes, again;
} Step;

/* Where a change was last seen. */
typedef struct {
    uint32_t at, change;
} Column;

/* The page that an ADRP left in a register: as an offset in the base, and in the segment. */
typedef struct {
    uint32_t old, new;
    uint32_t set_at; /* in the segment */
    bool valid, used;
} PageRegister;

typedef struct {
    Coder coder;
    /*
     * An edit where none was expected is a surprise. The number of places that are passed over
     * before each has a coder of its own, since the decoder needs it before the encoder knows it.
     */
    Coder surprises;
    uint32_t calm; /* places since the last surprise, or when decoding until the next */
    unsigned calm_bits;
    Counter calm_counters[16 + 32][32];

    DeltaLevel level;
    const Moves *moves;
    const Move *last_move;
    uint64_t base; /* of the stretch */
    CodeLayout layout;
    Change *changes;
    Counter *counters;
    unsigned change_bits, counter_bits;
    BucketTable buckets;
    Weights changed_weights[FIELD_SORTS], guess_weights[2][FIELD_GUESSES], byte_weights[2][4];
    uint16_t misses[FIELD_SORTS][FIELD_GUESSES + 1]; /* how far out each guess tends to be */
    uint32_t outcomes; /* four bits for each of the last fields: the guess that was right */
    uint32_t hits;     /* a bit for each of the last spots: had it changed? */
    uint32_t agreed, last_residue;
    /* A spot's lead is its likeliest guess. Where that is reliable, it is tried before any other is
     * made. */
    Counter leads[FIELD_SORTS][LEAD_KINDS][8];
    uint32_t leads_right; /* a bit for each of the last */
    uint32_t lead_chance; /* above which a lead counts as reliable */
    uint32_t sure_doubt;  /* below this chance, a bit is not worth the mixer's time */

    uint8_t heat[2 << HEAT_BITS]; /* by context: nonzero where fields have lately changed */
    uint32_t last, earlier;       /* the two latest changes that differ */
    /* For plain and LEB128 stretches. */
    uint8_t marks[STRETCH_BYTES + 512]; /* why a field is expected at each byte of the stretch */
    Step next_steps[1 << STEP_BITS];    /* by the last three steps */
    uint32_t steps, last_start;
    Column columns[256];       /* by change */
    uint16_t row_changes[256]; /* by offset: the change that is expected at a mark */
    /* For ARM64. */
    uint8_t word_heat[1 << HEAT_BITS];
    uint32_t last_shift;
    PageRegister pages[ARM64_REGISTERS];
} FieldModel;

static inline bool field_is_decoding(const FieldModel *model)
{
    return model->coder.out == NULL;
}

static inline Counter *field_counter(const FieldModel *model, uint32_t purpose, uint32_t first,
                                     uint32_t second)
{
    return &model->counters[hash_pair(first + purpose * HASH_SPREAD, second) >>
                            (32 - model->counter_bits)];
}

static inline void spot_offer(Spot *spot, unsigned guess, uint32_t value, unsigned trust)
{
    spot->guesses[guess] = value;
    spot->offered |= (unsigned)(trust != 0) << guess;
    spot->against |= (unsigned)((trust != 0) & (((value ^ spot->old) & spot->mask) != 0)) << guess;
    spot->trusts |= trust << (2 * guess);
}

/* A bit for each guess that is `value`. */
static inline uint32_t spot_votes(const Spot *spot, uint32_t value)
{
    uint32_t votes = 0;
#pragma GCC unroll 16
    for (unsigned guess = 0; guess < FIELD_GUESSES; guess++)
        votes |= (unsigned)(((spot->guesses[guess] ^ value) & spot->mask) == 0) << guess;
    return votes & spot->offered;
}

/* Withdraws the guesses that are `value`. */
static inline void spot_rule_out(Spot *spot, uint32_t value)
{
    const uint32_t votes = spot_votes(spot, value);
    spot->offered &= ~votes;
    spot->against &= ~votes;
}

typedef struct {
    Counter *counter;
    bool tried, right;
} Lead;

/* Codes whether a lead of this `kind` is right, if it is reliable. */
static inline Lead lead_try(FieldModel *model, unsigned sort, unsigned kind, bool right)
{
    Lead lead = {.counter = &model->leads[sort][kind][model->leads_right & 7]};
    const uint32_t chance = counter_chance(*lead.counter);
    lead.tried = chance > model->lead_chance;
    lead.right = lead.tried && coder_bit(&model->coder, chance, right);
    return lead;
}

static inline void lead_learn(FieldModel *model, const Lead *lead, bool right)
{
    counter_learn(&model->coder, lead->counter, right, 255);
    model->leads_right = model->leads_right << 1 | right;
}

static inline uint32_t change_hash(ChangeKey kind, uint32_t key, unsigned low_bits)
{
    return hash_pair(key >> low_bits, (low_bits * 8 + kind + 1) * HASH_SPREAD);
}

/* Keys that differ in only their `low_bits` share a change. */
static inline Change change_recall(const FieldModel *model, ChangeKey kind, uint32_t key,
                                   unsigned low_bits)
{
    const uint32_t hash = change_hash(kind, key, low_bits);
    Change change = model->changes[hash >> (32 - model->change_bits)];
    change.trust = change.check == (uint16_t)hash ? change.trust : 0;
    return change;
}

static inline void change_note(FieldModel *model, ChangeKey kind, uint32_t key, unsigned low_bits,
                               uint32_t change)
{
    const uint32_t hash = change_hash(kind, key, low_bits);
    Change *slot = &model->changes[hash >> (32 - model->change_bits)];
    const bool again = (slot->check == (uint16_t)hash) & (slot->change == change);
    *slot = (Change){change, (uint16_t)hash, (uint16_t)(again ? MIN(slot->trust + 1, 3) : 1)};
}

/* The shift of the match that took `goal`, or of the one before it. `goal` is near the stretch. */
Change field_move_of(FieldModel *model, uint32_t goal);

/* These code in both directions, like those of model_coder.h. */
bool field_code_changed(FieldModel *model, const Spot *spot, bool changed);
uint32_t field_code_value(FieldModel *model, const Spot *spot, uint32_t value);
/* Ends a calm: the encoder writes its length, and the decoder reads that of the next. */
void field_code_calm(FieldModel *model);

/*
 * Both code from `at` up to at least `end`, and return how far they came. No field passes the end
 * of `stretch`. When decoding, its new bytes start as a copy of the old ones.
 */
uint32_t field_code_numbers(FieldModel *model, const Stretch *stretch, uint32_t at, uint32_t end);
uint32_t field_code_arm64(FieldModel *model, const Stretch *stretch, uint32_t at, uint32_t end);

#endif
