#include "core/delta/relocate.h"

#include "core/base/binary.h"
#include "core/base/memory.h"
#include "core/delta/bytes.h"
#include "core/delta/moves.h"

enum {
    ADDRESS_BYTES = 4,
    SHORTEST_MOVE = 24,
    BEYOND_MOVES_BYTES = 4 << 20, /* room for a program's zeroed data, which no file holds */
    GOAL_BITS = 17,
    PAGE_SLOTS = 1 << 14,
    PAGE_BITS = 12,
};

typedef struct {
    uint32_t goal, shift;
} KnownGoal;

struct Relocator {
    Moves moves;
    uint64_t end_of_moves;
    KnownGoal *goals; /* the shift last seen for this very goal */
    uint32_t *pages;  /* by how much the moves were last wrong about a goal in this page */
};

typedef struct {
    uint64_t goal;
    uint32_t here, mapped; /* the shifts of the address itself, and of its goal by the moves */
    uint32_t change;       /* the predicted difference between the old and the new address */
    bool known;
} Prediction;

Relocator *relocator_new(const Matches *matches)
{
    Relocator *relocator = memory_zeroed(1, sizeof *relocator);
    relocator->goals = memory_zeroed(1 << GOAL_BITS, sizeof(KnownGoal));
    relocator->pages = memory_zeroed(PAGE_SLOTS, sizeof(uint32_t));
    const Moves moves = relocator->moves = moves_of_matches(matches, SHORTEST_MOVE);
    if (moves.count > 0)
        relocator->end_of_moves =
            moves.items[moves.count - 1].start + moves.items[moves.count - 1].size;
    return relocator;
}

void relocator_free(Relocator *relocator)
{
    if (!relocator)
        return;
    array_free(&relocator->moves);
    memory_free(relocator->goals);
    memory_free(relocator->pages);
    memory_free(relocator);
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

/* What points far past every move is most likely no address, and so stays as it is. */
static uint32_t shift_by_moves(const Relocator *relocator, uint64_t goal, uint32_t here)
{
    if (goal > relocator->end_of_moves + BEYOND_MOVES_BYTES)
        return here;
    const Move *move = moves_find(&relocator->moves, goal);
    return move ? move->shift : 0;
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
    const int32_t reach = (int32_t)bytes_load32(piece->old + at);
    Prediction guess = {.goal = piece->base + at + ADDRESS_BYTES + (uint64_t)(int64_t)reach,
                        .here = piece->target - (uint32_t)piece->base};
    const KnownGoal *slot = slot_of(relocator, guess.goal);
    guess.known = slot->goal == (uint32_t)guess.goal;
    guess.mapped = guess.known ? 0 : shift_by_moves(relocator, guess.goal, guess.here);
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
        const uint32_t change = bytes_load32(piece->new + at) - bytes_load32(piece->old + at);
        benefit += (predict(relocator, piece, at).change == change) - (change == 0);
    }
    return benefit;
}

static void relocate(Relocator *relocator, const Piece *piece, bool restoring)
{
    for (uint32_t at = 0; (at = next_address(piece, at)) < piece->size; at += ADDRESS_BYTES) {
        const Prediction guess = predict(relocator, piece, at);
        const uint32_t given = bytes_load32(piece->new + at);
        const uint32_t result = restoring ? given + guess.change : given - guess.change;
        binary_store_le(piece->new + at, ADDRESS_BYTES, result);
        learn(relocator, &guess, (restoring ? result : given) - bytes_load32(piece->old + at));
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
