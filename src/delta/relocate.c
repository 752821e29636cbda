#include "delta/relocate.h"

#include "base/binary.h"
#include "base/memory.h"
#include "delta/bytes.h"

enum {
    ADDRESS_BYTES = 4,
    SHORTEST_SPAN = 24,
    BEYOND_SPANS_BYTES = 4 << 20, /* room for a program's zeroed data, which no file holds */
    GOAL_BITS = 17,
    PAGE_SLOTS = 1 << 14,
    PAGE_BITS = 12,
};

/* Shifts are a place in the target less one in the base, modulo 2^32. */
typedef struct {
    uint64_t start, end;
    uint32_t shift;
} Span;

typedef struct {
    uint32_t goal, shift;
} KnownGoal;

struct Relocator {
    ARRAY(Span) spans; /* by start; none lies within another */
    KnownGoal *goals;  /* the shift last seen for this very goal */
    uint32_t *pages;   /* by how much the spans were last wrong about a goal in this page */
};

typedef struct {
    uint64_t goal;
    uint32_t here, mapped; /* the shifts of the address itself, and of its goal by the spans */
    uint32_t change;       /* the predicted difference between the old and the new address */
    bool known;
} Prediction;

static int order_spans(const void *left_item, const void *right_item)
{
    const Span *left = left_item, *right = right_item;
    if (left->start != right->start)
        return ORDER_OF(left->start, right->start);
    return left->end != right->end ? ORDER_OF(right->end, left->end)
                                   : ORDER_OF(left->shift, right->shift);
}

Relocator *relocator_new(const Matches *matches)
{
    Relocator *relocator = memory_zeroed(1, sizeof *relocator);
    relocator->goals = memory_zeroed(1 << GOAL_BITS, sizeof(KnownGoal));
    relocator->pages = memory_zeroed(PAGE_SLOTS, sizeof(uint32_t));
    array_push(&relocator->spans, (Span){0});
    for (size_t i = 0; i < matches->count; i++) {
        const Match *match = &matches->items[i];
        if (match->size >= SHORTEST_SPAN)
            array_push(&relocator->spans, (Span){match->base, match->base + match->size,
                                                 match->target - (uint32_t)match->base});
    }
    array_sort(&relocator->spans, order_spans);
    size_t kept = 1;
    for (size_t i = 1; i < relocator->spans.count; i++)
        if (relocator->spans.items[i].end > relocator->spans.items[kept - 1].end)
            relocator->spans.items[kept++] = relocator->spans.items[i];
    relocator->spans.count = kept;
    return relocator;
}

void relocator_free(Relocator *relocator)
{
    if (!relocator)
        return;
    array_free(&relocator->spans);
    free(relocator->goals);
    free(relocator->pages);
    free(relocator);
}

/* After a call, a jump, a branch or a RIP-relative operand, and reaching under 128 MB. */
static uint32_t next_address(const Piece *piece, uint32_t at)
{
    const uint8_t *old = piece->old;
    for (at = at < 2 ? 2 : at; at + ADDRESS_BYTES <= piece->size; at++) {
        if ((uint8_t)(old[at + 3] + 8) >= 16)
            continue;
        const uint8_t opcode = old[at - 1];
        if ((opcode & 0xfe) == 0xe8 || (opcode & 0xc7) == 0x05 ||
            ((opcode & 0xf0) == 0x80 && old[at - 2] == 0x0f))
            return at;
    }
    return piece->size;
}

static uint32_t load_address(const uint8_t *bytes)
{
    uint32_t address;
    memcpy(&address, bytes, sizeof address);
    return le32toh(address);
}

/* What points far outside every span is most likely no address, and so stays as it is. */
static uint32_t shift_by_spans(const Relocator *relocator, uint64_t goal, uint32_t here)
{
    const Span *span = relocator->spans.items;
    if (goal > span[relocator->spans.count - 1].end + BEYOND_SPANS_BYTES)
        return here;
    for (size_t count = relocator->spans.count; count > 1; count -= count / 2)
        span += span[count / 2].start <= goal ? count / 2 : 0;
    return span->shift;
}

static KnownGoal *slot_of(const Relocator *relocator, uint64_t goal)
{
    return &relocator->goals[(goal * GOLDEN_RATIO) >> (64 - GOAL_BITS)];
}

static uint32_t *page_of(const Relocator *relocator, uint64_t goal)
{
    return &relocator->pages[(goal >> PAGE_BITS) % PAGE_SLOTS];
}

static Prediction predict(const Relocator *relocator, const Piece *piece, uint32_t at)
{
    const int32_t reach = (int32_t)load_address(piece->old + at);
    Prediction guess = {.goal = piece->base + at + ADDRESS_BYTES + (uint64_t)(int64_t)reach,
                        .here = piece->target - (uint32_t)piece->base};
    const KnownGoal *slot = slot_of(relocator, guess.goal);
    guess.known = slot->goal == (uint32_t)guess.goal;
    guess.mapped = guess.known ? 0 : shift_by_spans(relocator, guess.goal, guess.here);
    guess.change =
        (guess.known ? slot->shift : guess.mapped + *page_of(relocator, guess.goal)) - guess.here;
    return guess;
}

static void learn(Relocator *relocator, const Prediction *guess, uint32_t change)
{
    *slot_of(relocator, guess->goal) = (KnownGoal){(uint32_t)guess->goal, guess->here + change};
    if (!guess->known)
        *page_of(relocator, guess->goal) = guess->here + change - guess->mapped;
}

int relocate_benefit(const Relocator *relocator, const Piece *piece)
{
    int benefit = 0;
    for (uint32_t at = 0; (at = next_address(piece, at)) < piece->size; at += ADDRESS_BYTES) {
        const uint32_t change = load_address(piece->new + at) - load_address(piece->old + at);
        benefit += (predict(relocator, piece, at).change == change) - (change == 0);
    }
    return benefit;
}

static void relocate(Relocator *relocator, const Piece *piece, bool restoring)
{
    for (uint32_t at = 0; (at = next_address(piece, at)) < piece->size; at += ADDRESS_BYTES) {
        const Prediction guess = predict(relocator, piece, at);
        const uint32_t given = load_address(piece->new + at);
        const uint32_t result = restoring ? given + guess.change : given - guess.change;
        binary_store_le(piece->new + at, ADDRESS_BYTES, result);
        learn(relocator, &guess, (restoring ? result : given) - load_address(piece->old + at));
    }
}

void relocate_remove(Relocator *relocator, const Piece *piece)
{
    relocate(relocator, piece, false);
}

void relocate_restore(Relocator *relocator, const Piece *piece)
{
    relocate(relocator, piece, true);
}
