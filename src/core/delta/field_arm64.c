/*
 * In ARM64 code a field is an instruction. Where it holds a part of an address, the guesses are
 * at how far that address's goal has moved.
 */
#include "core/delta/arm64.h"
#include "core/delta/field_model.h"

enum {
    WORD_BYTES = 4,
    LOOK_AHEAD_BYTES = 48, /* from an ADRP, for the instruction that completes its address */
    PAGE_LIFE_BYTES = 2048,
    WARMTH = 4,
    FIRST_SORT = 64,
};

typedef enum {
    FORM_OTHER,
    FORM_CALL,      /* B and BL */
    FORM_BRANCH,    /* conditional */
    FORM_PAGE,      /* ADRP */
    FORM_LONE_PAGE, /* the same, where the rest of the address is not in sight */
    FORM_OFFSET,    /* within a page that a register holds */
    FORM_LATER_OFFSET,
} Form;

/* Bits of an instruction that count units of 2^`scale` bytes, from an origin to a goal. */
typedef struct {
    Form form;
    unsigned low, bits, scale;
    uint32_t old_origin, new_origin; /* in the base, and in the segment */
    uint32_t goal;                   /* in the base */
} Operand;

static const unsigned nearness[] = {0, 5, 8, 12, 16};

static uint32_t sign_extend(uint32_t value, unsigned bits)
{
    const uint32_t sign = 1U << (bits - 1);
    return ((value & (2 * sign - 1)) ^ sign) - sign;
}

static uint32_t page_of(uint32_t offset, uint32_t phase)
{
    return offset - (offset + phase) % ARM64_PAGE_BYTES;
}

static Operand page_operand(const FieldModel *model, const Stretch *stretch, uint32_t at)
{
    const uint32_t word = bytes_load32(stretch->old + at);
    Operand operand = {.form = FORM_LONE_PAGE,
                       .bits = 21,
                       .scale = ARM64_PAGE_BITS,
                       .old_origin = page_of(stretch->base + at, model->layout.old_phase),
                       .new_origin = page_of(stretch->target + at, model->layout.new_phase)};
    operand.goal = operand.old_origin + (arm64_pages(word) << ARM64_PAGE_BITS);
    for (uint32_t ahead = WORD_BYTES; ahead <= LOOK_AHEAD_BYTES; ahead += WORD_BYTES) {
        const uint32_t user = bytes_load32(stretch->old + at + ahead);
        const int scale = arm64_offset_scale(user);
        if (scale >= 0 && (user >> 5 & 31) == (word & 31)) {
            operand.form = FORM_PAGE;
            operand.goal += (user >> 10 & 0xfff) << scale;
            return operand;
        }
    }
    operand.goal += ARM64_PAGE_BYTES / 2;
    return operand;
}

static Operand branch_operand(const Stretch *stretch, uint32_t at, Form form, unsigned low,
                              unsigned bits)
{
    const uint32_t reach = sign_extend(bytes_load32(stretch->old + at) >> low, bits) << 2;
    if (at + reach < stretch->size) /* it moves with its goal */
        return (Operand){0};
    return (Operand){
        form, low, bits, 2, stretch->base + at, stretch->target + at, stretch->base + at + reach};
}

static Operand operand_of(const FieldModel *model, const Stretch *stretch, uint32_t at)
{
    const uint32_t word = bytes_load32(stretch->old + at);
    if ((word & 0x7c000000U) == 0x14000000U)
        return branch_operand(stretch, at, FORM_CALL, 0, 26);
    if (word >> 24 == 0x54 || (word & 0x7e000000U) == 0x34000000U)
        return branch_operand(stretch, at, FORM_BRANCH, 5, 19);
    if ((word & 0x7e000000U) == 0x36000000U)
        return branch_operand(stretch, at, FORM_BRANCH, 5, 14);
    if (arm64_is_adrp(word))
        return page_operand(model, stretch, at);
    const PageRegister *page = &model->pages[word >> 5 & 31];
    const int scale = page->valid ? arm64_offset_scale(word) : -1;
    if (scale < 0 || stretch->target + at - page->set_at > PAGE_LIFE_BYTES)
        return (Operand){0};
    return (Operand){
        page->used ? FORM_LATER_OFFSET : FORM_OFFSET, 10, 12, (unsigned)scale, page->old, page->new,
        page->old + ((word >> 10 & 0xfff) << scale)};
}

static bool is_page(const Operand *operand)
{
    return operand->form == FORM_PAGE || operand->form == FORM_LONE_PAGE;
}

/* The instruction with its operand in the low bits, so that a near miss is a small number. */
static uint32_t operand_first(const Operand *operand, uint32_t word)
{
    if (is_page(operand))
        return arm64_pages(word) | (word & 31) << 21 | (word >> 24 & 31) << 26 | (word & 1U << 31);
    return word >> operand->low | word << (-operand->low & 31);
}

static uint32_t instruction_of(const Operand *operand, uint32_t value)
{
    if (is_page(operand))
        return arm64_with_pages((value >> 21 & 31) | (value >> 26 & 31) << 24 | (value & 1U << 31),
                                value);
    return value << operand->low | value >> (-operand->low & 31);
}

/* What `old` becomes if its goal moves by `shift`. Both have the operand first. */
static uint32_t shifted(const Operand *operand, uint32_t old, uint32_t shift)
{
    uint32_t distance = operand->goal + shift - operand->new_origin;
    if (operand->form >= FORM_OFFSET)
        distance %= ARM64_PAGE_BYTES;
    const uint32_t mask = (1U << operand->bits) - 1;
    const uint32_t units = sign_extend(distance >> operand->scale, 32 - operand->scale);
    return (old & ~mask) | (units & mask);
}

static void offer_shift(Spot *spot, unsigned guess, const Operand *operand, Change shift)
{
    spot_offer(spot, guess, shifted(operand, spot->old, shift.change), shift.trust);
}

static void guess_operand(FieldModel *model, const Operand *operand, Spot *spot)
{
    for (unsigned i = 0; i < COUNT_OF(nearness); i++)
        offer_shift(spot, i + (i > 0), operand,
                    change_recall(model, BY_GOAL, operand->goal, nearness[i]));
    offer_shift(spot, 1, operand, field_move_of(model, operand->goal));
    offer_shift(spot, 6, operand, (Change){.change = model->last_shift, .trust = 1});
    if (operand->form == FORM_LONE_PAGE) {
        const Change same = change_recall(model, BY_PAGE, operand->goal, 0);
        offer_shift(spot, 7, operand, same);
    }
}

/* An instruction without its registers. */
static uint32_t operand_key(uint32_t word)
{
    return word >> 10;
}

static void guess_other(const FieldModel *model, Spot *spot)
{
    const Change same = change_recall(model, BY_WORD, spot->old, 0);
    const Change alike = change_recall(model, BY_OPERAND, operand_key(spot->old), 0);
    spot_offer(spot, 8, spot->old + same.change, same.trust);
    spot_offer(spot, 9, spot->old + alike.change, alike.trust);
    spot_offer(spot, 6, spot->old + model->last, 1);
    spot_offer(spot, 7, spot->old + model->earlier, 1);
}

static void learn_other(FieldModel *model, uint32_t old, uint32_t change)
{
    change_note(model, BY_WORD, old, 0, change);
    change_note(model, BY_OPERAND, operand_key(old), 0, change);
    if (change != 0 && change != model->last) {
        model->earlier = model->last;
        model->last = change;
    }
}

static void learn_operand(FieldModel *model, const Operand *operand, uint32_t old, uint32_t value)
{
    const bool offset = operand->form >= FORM_OFFSET;
    const uint32_t units = offset ? value & 0xfff : sign_extend(value, operand->bits);
    const uint32_t shift = operand->new_origin + (units << operand->scale) - operand->goal;
    if ((old ^ value) >> operand->bits != 0 || operand->form == FORM_PAGE)
        return;
    if (operand->form == FORM_LONE_PAGE) {
        change_note(model, BY_PAGE, operand->goal, 0, shift + ARM64_PAGE_BYTES / 2);
        return;
    }
    for (unsigned i = 0; i < (operand->form == FORM_BRANCH ? 2 : COUNT_OF(nearness)); i++)
        change_note(model, BY_GOAL, operand->goal, nearness[i], shift);
    model->last_shift = shift;
}

/* Follows which registers hold pages. Most instructions write the one in their low bits. */
static void track_pages(FieldModel *model, const Operand *operand, uint32_t old, uint32_t new,
                        uint32_t target)
{
    if (operand->form >= FORM_OFFSET)
        model->pages[old >> 5 & 31].used = true;
    if (is_page(operand))
        model->pages[old & 31] =
            (PageRegister){.old = operand->old_origin + (arm64_pages(old) << ARM64_PAGE_BITS),
                           .new = operand->new_origin + (arm64_pages(new) << ARM64_PAGE_BITS),
                           .set_at = target,
                           .valid = true};
    else if ((old & 0x1c000000U) != 0x14000000U && (old & 0x0a400000U) != 0x08000000U &&
             (old & 0x04000000U) == 0) /* not a branch, a store, or of vector registers */
        model->pages[old & 31].valid = false;
}

static bool code_surprise(FieldModel *model, bool changed)
{
    const bool decoding = field_is_decoding(model);
    const bool surprise = decoding ? model->calm == 0 : changed;
    if (surprise)
        field_code_calm(model);
    else
        model->calm += decoding ? UINT32_MAX : 1;
    return surprise;
}

static Spot spot_of(const Operand *operand, const uint8_t *old, uint32_t pattern)
{
    return (Spot){.old = operand_first(operand, bytes_load32(old)),
                  .mask = UINT32_MAX,
                  .sort = FIRST_SORT + operand->form,
                  .before = old[3] | (uint32_t)old[-1] << 8,
                  .pattern = pattern};
}

/* An instruction with no address, which may yet name a register or a member that has changed. */
static uint32_t code_other(FieldModel *model, const uint8_t *old, uint32_t new)
{
    const uint32_t word = bytes_load32(old);
    uint8_t *heat = &model->word_heat[hash_pair(operand_key(word), 0) >> (32 - HEAT_BITS)];
    if (*heat == 0 && !code_surprise(model, new != word))
        return word;
    Spot spot =
        spot_of(&(Operand){0}, old, (word >> 5 & 31) | (model->hits & 7) << 5 | word >> 22 << 8);
    guess_other(model, &spot);
    const bool changed = *heat == 0 || field_code_changed(model, &spot, new != word);
    new = changed ? field_code_value(model, &spot, new) : word;
    *heat = (uint8_t)(changed ? MIN(*heat + WARMTH, 32) : *heat - 1);
    learn_other(model, word, new - word);
    return new;
}

static uint32_t code_address(FieldModel *model, const Operand *operand, const uint8_t *old,
                             uint32_t new)
{
    const uint32_t before = operand_first(operand, bytes_load32(old));
    const Change same = change_recall(model, BY_GOAL, operand->goal, 0);
    const Change shift = same.trust > 0 ? same : field_move_of(model, operand->goal);
    const uint32_t likeliest = shifted(operand, before, shift.change);
    uint32_t value = operand_first(operand, new);
    const Lead lead = lead_try(model, FIRST_SORT + operand->form,
                               shift.trust + (same.trust > 0 ? 4U : 0U), value == likeliest);
    if (lead.right) {
        value = likeliest;
    } else {
        Spot spot = spot_of(operand, old, operand->goal >> 4);
        guess_operand(model, operand, &spot);
        if (lead.tried)
            spot_rule_out(&spot, likeliest);
        const bool changed = (lead.tried && likeliest == before) ||
                             field_code_changed(model, &spot, value != before);
        value = changed ? field_code_value(model, &spot, value) : before;
    }
    if (!lead.right || same.trust == 0)
        learn_operand(model, operand, before, value);
    lead_learn(model, &lead, value == likeliest);
    return instruction_of(operand, value);
}

uint32_t field_code_arm64(FieldModel *model, const Stretch *stretch, uint32_t at, uint32_t end)
{
    for (; at < end && at + WORD_BYTES <= stretch->size; at += WORD_BYTES) {
        const Operand operand = operand_of(model, stretch, at);
        const uint32_t old = bytes_load32(stretch->old + at);
        const uint32_t given = bytes_load32(stretch->new + at);
        const uint32_t new = operand.form == FORM_OTHER
                                 ? code_other(model, stretch->old + at, given)
                                 : code_address(model, &operand, stretch->old + at, given);
        if (new != old)
            binary_store_le(stretch->new + at, WORD_BYTES, new);
        track_pages(model, &operand, old, new, stretch->target + at);
    }
    return at;
}
