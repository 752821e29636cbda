/*
 * Fields that may begin at any byte. Each is coded as 16 bits, the width of a table's narrow
 * column; where a wider number changes further up, its upper half is a field too.
 */
#include "core/delta/field_model.h"

enum {
    HALF_MASK = 0xffff,
    FARTHEST_GOAL = 1 << 27,
    FINE_BITS = 6, /* two addresses are near if they differ in only so many low bits */
    COARSE_BITS = 11,
    WARMTH = 12, /* how many quiet visits a context stays hot for after a change */
    SURPRISE_SORT = FIELD_SORTS - 1,
    /* Why a field is expected. */
    MARK_STEP = 1,   /* the steps between fields came in this order before */
    MARK_COLUMN = 2, /* the same change has been recurring at this distance */
    MARK_UPPER = 4,  /* it is the upper half of a number that probably changed there */
};

/* In the order that they are tried. */
enum {
    GUESS_SAME_GOAL,
    GUESS_MOVED_GOAL,
    GUESS_SAME_VALUE,
    GUESS_ROW,
    GUESS_NEAR_VALUE,
    GUESS_NEAR_GOAL,
    GUESS_SAME_HALF,
    GUESS_LAST,
    GUESS_NEAR_HALF,
    GUESS_EARLIER,
};

/* A spot's outcome. Its low 16 bits are the old ones if it did not change. */
typedef struct {
    uint32_t whole;
    bool foreseen; /* by a lead, so that there is little to learn */
} Outcome;

/* A changed field, whose upper half may be still to come. */
typedef struct {
    bool open, foreseen;
    uint32_t at;
    uint32_t whole; /* the likeliest value of all 32 bits */
} Pending;

typedef struct {
    uint32_t value;
    unsigned size; /* 0 if it has more than four bytes */
} Leb128;

static Leb128 leb128_of(uint32_t bytes)
{
    const uint32_t ends = ~bytes & 0x80808080U;
    if (ends == 0)
        return (Leb128){0};
    const unsigned size = (unsigned)__builtin_ctz(ends) / 8 + 1;
    const uint32_t value =
        (bytes & 0x7f) | (bytes >> 1 & 0x3f80) | (bytes >> 2 & 0x1fc000) | (bytes >> 3 & 0xfe00000);
    return (Leb128){value & ((1U << (7 * size)) - 1), size};
}

/* `bytes`, with another value in its number of `size` bytes. */
static uint32_t leb128_replace(uint32_t bytes, unsigned size, uint32_t value)
{
    const uint32_t mask = 0x7f7f7f7fU >> (32 - 8 * size);
    const uint32_t spread = (value & 0x7f) | (value << 1 & 0x7f00) | (value << 2 & 0x7f0000) |
                            (value << 3 & 0x7f000000);
    return (bytes & ~mask) | (spread & mask);
}

/* A short number is an index, whose meaning depends on the opcode before it. */
static uint32_t leb128_key(Leb128 number, const uint8_t *old)
{
    return number.value + (number.size < 3 ? (uint32_t)old[-1] << 24 : 0);
}

/* The low 16 bits, taken as signed. */
static uint32_t widen(uint32_t half)
{
    return ((half & HALF_MASK) ^ 0x8000) - 0x8000;
}

static bool may_be_relative(uint32_t value)
{
    return value + FARTHEST_GOAL < 2U * FARTHEST_GOAL;
}

/* A call, a jump, a branch or a RIP-relative operand. */
static bool follows_x86_opcode(const uint8_t *old)
{
    return (old[-1] & 0xfe) == 0xe8 || (old[-1] & 0xc7) == 0x05 ||
           ((old[-1] & 0xf0) == 0x80 && old[-2] == 0x0f);
}

static Change recall_near(const FieldModel *model, ChangeKey kind, uint32_t key)
{
    Change fine = change_recall(model, kind, key, FINE_BITS);
    if (fine.trust > 0) {
        fine.trust = fine.trust > 1 ? 3 : 2;
        return fine;
    }
    Change coarse = change_recall(model, kind, key, COARSE_BITS);
    coarse.trust = MIN(coarse.trust, 1);
    return coarse;
}

static void note_all(FieldModel *model, ChangeKey kind, uint32_t key, uint32_t change)
{
    change_note(model, kind, key, 0, change);
    change_note(model, kind, key, FINE_BITS, change);
    change_note(model, kind, key, COARSE_BITS, change);
}

static void offer_change(Spot *spot, unsigned guess, uint32_t from, Change change)
{
    spot_offer(spot, guess, from + change.change, change.trust);
}

static void guess_leb128(const FieldModel *model, const uint8_t *old, Spot *spot)
{
    const uint32_t bytes = bytes_load32(old);
    const Leb128 number = leb128_of(bytes);
    if (number.size == 0)
        return;
    const uint32_t key = leb128_key(number, old);
    const Change changes[] = {[GUESS_SAME_GOAL] = change_recall(model, BY_LEB128, key, 0),
                              [GUESS_MOVED_GOAL] = recall_near(model, BY_LEB128, key)};
    for (unsigned guess = 0; guess < COUNT_OF(changes); guess++)
        spot_offer(spot, guess,
                   leb128_replace(bytes, number.size, number.value + changes[guess].change),
                   changes[guess].trust);
}

static void guess_relative(FieldModel *model, const Stretch *stretch, uint32_t at, Spot *spot)
{
    const uint32_t value = bytes_load32(stretch->old + at), goal = stretch->base + at + 4 + value;
    const uint32_t unmoved = value - (stretch->target - stretch->base);
    offer_change(spot, GUESS_SAME_GOAL, unmoved, change_recall(model, BY_GOAL, goal, 0));
    offer_change(spot, GUESS_MOVED_GOAL, unmoved, field_move_of(model, goal));
    offer_change(spot, GUESS_NEAR_GOAL, unmoved, recall_near(model, BY_GOAL, goal));
}

static void guess(FieldModel *model, const Stretch *stretch, uint32_t at, Spot *spot)
{
    const uint32_t value = bytes_load32(stretch->old + at);
    if (model->layout.kind == CODE_LEB128)
        guess_leb128(model, stretch->old + at, spot);
    else if (may_be_relative(value))
        guess_relative(model, stretch, at, spot);
    offer_change(spot, GUESS_SAME_VALUE, value, change_recall(model, BY_VALUE, value, 0));
    offer_change(spot, GUESS_NEAR_VALUE, value, recall_near(model, BY_VALUE, value));
    offer_change(spot, GUESS_SAME_HALF, value, change_recall(model, BY_HALF, spot->old, 0));
    offer_change(spot, GUESS_NEAR_HALF, value, change_recall(model, BY_HALF, spot->old, FINE_BITS));
    spot_offer(spot, GUESS_ROW, value + widen(model->row_changes[(stretch->target + at) & 0xff]),
               model->marks[at] & MARK_COLUMN ? 2 : model->marks[at] & MARK_STEP);
    spot_offer(spot, GUESS_LAST, value + model->last, 1);
    spot_offer(spot, GUESS_EARLIER, value + model->earlier, 1);
}

/* Learns from a field whose four bytes are all known. */
static void settle(FieldModel *model, const Stretch *stretch, Pending *pending)
{
    const uint32_t at = pending->at;
    pending->open = false;
    const uint32_t old = bytes_load32(stretch->old + at);
    const uint32_t new = bytes_load32(stretch->new + at);
    if (new == old || (pending->foreseen && new == pending->whole))
        return;
    if (model->layout.kind == CODE_LEB128) {
        const Leb128 from = leb128_of(old), to = leb128_of(new);
        if (from.size > 0 && from.size == to.size)
            note_all(model, BY_LEB128, leb128_key(from, stretch->old + at), to.value - from.value);
    } else if (may_be_relative(old)) {
        note_all(model, BY_GOAL, stretch->base + at + 4 + old,
                 new - old + stretch->target - stretch->base);
    }
    note_all(model, BY_VALUE, old, new - old);
}

static void expect(FieldModel *model, const Stretch *stretch, uint32_t at, uint8_t mark,
                   uint32_t change)
{
    model->marks[at] |= mark;
    model->row_changes[(stretch->target + at) & 0xff] = (uint16_t)change;
}

/* Learns from a changed field, and marks where the next ones are likely. */
static void learn_half(FieldModel *model, const Stretch *stretch, uint32_t at, uint32_t old,
                       Outcome outcome)
{
    const uint32_t change = widen(outcome.whole - old), here = stretch->target + at;
    if (!outcome.foreseen) {
        change_note(model, BY_HALF, old, 0, change);
        change_note(model, BY_HALF, old, FINE_BITS, change);
    }
    model->earlier = change != model->last ? model->last : model->earlier;
    model->last = change;

    const uint32_t step = MIN(here - model->last_start, 255);
    Step *next = &model->next_steps[hash_pair(model->steps & 0xffffff, 0) >> (32 - STEP_BITS)];
    *next = (Step){(uint16_t)change, (uint8_t)step, (uint8_t)(next->bytes == step && step < 255)};
    model->steps = model->steps << 8 | step;
    model->last_start = here;
    next = &model->next_steps[hash_pair(model->steps & 0xffffff, 0) >> (32 - STEP_BITS)];
    if (next->again)
        expect(model, stretch, at + next->bytes, MARK_STEP, next->change);

    Column *column = &model->columns[hash_pair(change, 0) >> 24];
    if (column->change == change && here - column->at < 64)
        expect(model, stretch, at + (here - column->at), MARK_COLUMN, change);
    *column = (Column){here, change};
}

/* The bytes before a field and the top one of its own tell most about whether it is a reference. */
static inline uint32_t narrow_context(const uint8_t *old, bool leb128)
{
    return old[-1] | (uint32_t)(leb128 ? old[0] & 0x80 : old[3]) << 8 |
           (uint32_t)(old[0] == 0) << 16;
}

static unsigned sort_of(const FieldModel *model, const uint8_t *old, unsigned marks)
{
    const bool leb128 = model->layout.kind == CODE_LEB128;
    const unsigned shape = leb128                                ? 3
                           : !may_be_relative(bytes_load32(old)) ? 0
                           : old[3] == old[2]                    ? 1
                                                                 : 2;
    return marks | (model->heat[narrow_context(old, leb128)] > 128 ? 8U : 0U) | shape << 4;
}

/* Of the guesses that had the lower half right, the first that spans the upper one. */
static uint32_t likeliest_whole(const Spot *spot, uint32_t old, uint32_t half)
{
    const uint32_t votes = spot_votes(spot, half);
    if (votes != 0)
        return spot->guesses[__builtin_ctz(votes)];
    return old + widen(half - old);
}

/* The likeliest value of the 32 bits at a spot, and what that rests on. */
typedef struct {
    uint32_t whole;
    unsigned kind;
} Likeliest;

static Likeliest likeliest_of(FieldModel *model, const Stretch *stretch, uint32_t at)
{
    const uint8_t *old = stretch->old + at;
    const uint32_t value = bytes_load32(old);
    if ((model->marks[at] & (MARK_STEP | MARK_COLUMN)) == (MARK_STEP | MARK_COLUMN))
        return (Likeliest){value + widen(model->row_changes[(stretch->target + at) & 0xff]), 0};
    if (model->layout.kind == CODE_LEB128) {
        const Leb128 number = leb128_of(value);
        const Change same = change_recall(model, BY_LEB128, leb128_key(number, old), 0);
        if (number.size == 0 || same.trust == 0)
            return (Likeliest){value, 1};
        return (Likeliest){leb128_replace(value, number.size, number.value + same.change),
                           4U + same.trust};
    }
    if (!may_be_relative(value)) {
        const Change same = change_recall(model, BY_VALUE, value, 0);
        return (Likeliest){value + (same.trust > 0 ? same.change : 0), 4U + same.trust};
    }
    const uint32_t goal = stretch->base + at + 4 + value;
    const uint32_t unmoved = value - (stretch->target - stretch->base);
    const Change same = change_recall(model, BY_GOAL, goal, 0);
    if (same.trust > 0)
        return (Likeliest){unmoved + same.change, 8U + same.trust};
    if (follows_x86_opcode(old)) {
        const Change move = field_move_of(model, goal);
        return (Likeliest){unmoved + move.change, 12U + move.trust};
    }
    const Change seen = change_recall(model, BY_VALUE, value, 0);
    return (Likeliest){value + (seen.trust > 0 ? seen.change : 0), 4U + seen.trust};
}

/* `wrong` is a value that it is known not to have, or NULL. */
static Outcome code_by_guesses(FieldModel *model, const Stretch *stretch, uint32_t at, Spot *spot,
                               bool surprise, const uint32_t *wrong)
{
    const uint8_t *old = stretch->old + at;
    uint32_t value = bytes_load32(stretch->new + at) & spot->mask;
    spot->before = old[-1] | (uint32_t)old[-2] << 8 | (uint32_t)old[3] << 16;
    spot->pattern = (model->steps & 0xffff) | MIN(stretch->target + at - model->last_start, 255)
                                                  << 16;
    guess(model, stretch, at, spot);
    if (wrong)
        spot_rule_out(spot, *wrong);
    /* A field whose low byte stays is left to the next byte, unless one of the first guesses has
     * it. */
    const bool changed = value != spot->old && ((uint8_t)value != *old ||
                                                (spot_votes(spot, value) & ((1 << GUESS_ROW) - 1)));
    if (!surprise && !field_code_changed(model, spot, changed))
        return (Outcome){bytes_load32(old),
                         (spot->offered & ~spot->against & 1 << GUESS_SAME_GOAL) != 0};
    value = field_code_value(model, spot, value);
    return (Outcome){likeliest_whole(spot, bytes_load32(old), value), false};
}

static Outcome code_spot(FieldModel *model, const Stretch *stretch, uint32_t at, uint32_t mask,
                         bool surprise)
{
    const uint8_t *old = stretch->old + at;
    const uint32_t old_value = bytes_load32(old) & mask,
                   given = bytes_load32(stretch->new + at) & mask;
    const unsigned sort = sort_of(model, old, model->marks[at]);
    const Likeliest likeliest = likeliest_of(model, stretch, at);
    const bool stays = (likeliest.whole & mask) == old_value;
    const Lead lead = lead_try(model, surprise ? SURPRISE_SORT : sort, likeliest.kind * 2 + stays,
                               stays ? (uint8_t)given == *old : given == (likeliest.whole & mask));
    if (lead.right) {
        lead_learn(model, &lead, true);
        return (Outcome){likeliest.whole, !stays || likeliest.kind > 8};
    }
    Spot spot = {.old = old_value, .mask = mask, .sort = sort};
    const Outcome outcome =
        code_by_guesses(model, stretch, at, &spot, surprise || (lead.tried && stays),
                        lead.tried ? &likeliest.whole : NULL);
    lead_learn(model, &lead, ((outcome.whole ^ likeliest.whole) & mask) == 0);
    return outcome;
}

/* Returns how many bytes are settled. */
static uint32_t code_field(FieldModel *model, const Stretch *stretch, uint32_t at, bool surprise,
                           Pending *pending)
{
    const uint8_t *old = stretch->old + at;
    const uint32_t width = MIN(stretch->size - at, 2), mask = width == 2 ? HALF_MASK : 0xff;
    if (pending->open && at >= pending->at + 4)
        settle(model, stretch, pending);
    if (pending->open && at == pending->at + 2 && (model->marks[at] & MARK_UPPER) &&
        coder_counted(&model->coder,
                      field_counter(model, 16, pending->foreseen, model->outcomes & 15),
                      ((bytes_load32(stretch->new + at) ^ pending->whole >> 16) & mask) == 0)) {
        binary_store_le(stretch->new + at, width, pending->whole >> 16);
        return width;
    }
    const Outcome outcome = code_spot(model, stretch, at, mask, surprise);
    const uint32_t changes = outcome.whole ^ bytes_load32(old);
    uint8_t *heat = &model->heat[narrow_context(old, model->layout.kind == CODE_LEB128)];
    if ((changes & mask) == 0) {
        *heat = (uint8_t)(*heat - (*heat > 0 && !outcome.foreseen));
        return 1;
    }
    binary_store_le(stretch->new + at, width, outcome.whole);
    if (model->marks[at] == 0)
        *heat = (uint8_t)MIN(*heat + WARMTH, 255);
    learn_half(model, stretch, at, bytes_load32(old) & mask, outcome);
    if (!pending->open) {
        *pending = (Pending){true, outcome.foreseen, at, outcome.whole};
        model->marks[at + 2] |= changes >> 16 != 0 ? MARK_UPPER : 0;
    }
    return width;
}

static inline uint32_t next_expected(const FieldModel *model, const uint8_t *old, uint32_t at,
                                     uint32_t end, bool leb128)
{
    while (at < end &&
           (model->heat[narrow_context(old + at, leb128)] <= WARMTH) & !model->marks[at])
        at++;
    return at;
}

uint32_t field_code_numbers(FieldModel *model, const Stretch *stretch, uint32_t at, uint32_t end)
{
    const bool decoding = field_is_decoding(model);
    Pending pending = {0};
    uint32_t edit = 0; /* the encoder's next */
    for (bool first = true; at < end; first = false) {
        if (!decoding && (first || edit < at))
            edit =
                at + (uint32_t)bytes_common_prefix(stretch->old + at, stretch->new + at, end - at);
        /* A surprise is at the last place that is looked at. */
        const uint32_t calm = MIN(decoding ? model->calm : edit - at, end - at);
        const uint32_t limit = MIN(at + calm + 1, end);
        const uint32_t next = model->layout.kind == CODE_LEB128
                                  ? next_expected(model, stretch->old, at, limit, true)
                                  : next_expected(model, stretch->old, at, limit, false);
        const bool surprise = next > at + calm;
        const uint32_t passed = next - at - surprise;
        model->calm += decoding ? -passed : passed;
        at += passed;
        if (surprise)
            field_code_calm(model);
        if (at < end)
            at += code_field(model, stretch, at, surprise, &pending);
    }
    if (pending.open && pending.at + 4 <= at)
        settle(model, stretch, &pending);
    return at;
}
