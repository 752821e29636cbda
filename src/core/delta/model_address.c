#include "core/delta/model_address.h"

#include "core/base/arithmetic.h"
#include "core/base/memory.h"
#include "core/delta/model_coder.h"
#include "core/delta/moves.h"

enum {
    FARTHEST_TARGET = 1 << 27,
    SHORTEST_MOVE = 16,
    FINE_BITS = 6, /* two addresses are near if they differ in only so many low bits */
    COARSE_BITS = 11,
    MOST_MEMO_BITS = 16, /* a larger table keeps stale changes, from other files */
};

/* The change last seen for a key. */
typedef struct {
    uint32_t change;
    uint16_t check;
    uint8_t trust;
} Memo;

typedef enum {
    KEY_TARGET,
    KEY_VALUE
} KeyKind;

struct AddressModel {
    Moves moves;
    Memo *memos;
    unsigned memo_bits;
    uint32_t last, earlier; /* the two latest changes that differ */
    uint8_t last_trust;
};

AddressModel *address_model_new(const Matches *matches, uint64_t bytes)
{
    AddressModel *model = memory_zeroed(1, sizeof *model);
    model->memo_bits = table_bits(bytes / 4, MOST_MEMO_BITS);
    model->memos = memory_zeroed((size_t)1 << model->memo_bits, sizeof *model->memos);
    model->moves = moves_of_matches(matches, SHORTEST_MOVE);
    return model;
}

void address_model_free(AddressModel *model)
{
    if (!model)
        return;
    array_free(&model->moves);
    memory_free(model->memos);
    memory_free(model);
}

static bool may_be_relative(const Field *field)
{
    return field->old + FARTHEST_TARGET < 2U * FARTHEST_TARGET;
}

static uint64_t target_of(const Field *field)
{
    return field->base + 4 + (uint64_t)(int64_t)(int32_t)field->old;
}

static uint32_t key_hash(KeyKind kind, uint32_t key, unsigned low_bits)
{
    return hash_pair(low_bits * 2 + kind + 1, key >> low_bits);
}

static Memo recall(const AddressModel *model, KeyKind kind, uint32_t key, unsigned low_bits)
{
    const uint32_t hash = key_hash(kind, key, low_bits);
    const Memo memo = model->memos[hash >> (32 - model->memo_bits)];
    return memo.check == (uint16_t)hash ? memo : (Memo){0};
}

static Memo recall_near(const AddressModel *model, KeyKind kind, uint32_t key)
{
    Memo memo = recall(model, kind, key, FINE_BITS);
    if (memo.trust > 0) {
        memo.trust = memo.trust > 1 ? 3 : 2;
        return memo;
    }
    memo = recall(model, kind, key, COARSE_BITS);
    memo.trust = MIN(memo.trust, 1);
    return memo;
}

static void offer(FieldGuesses *guesses, AddressKind kind, uint32_t from, Memo memo)
{
    guesses->values[kind] = from + memo.change;
    guesses->trusts[kind] = memo.trust;
}

void address_guess(const AddressModel *model, const Field *field, FieldGuesses *guesses)
{
    *guesses = (FieldGuesses){0};
    if (may_be_relative(field)) {
        const uint64_t target = target_of(field);
        const uint32_t unmoved = field->old - field->shift;
        const Move *move = moves_find(&model->moves, target);
        if (move) {
            const uint8_t trust = target - move->start >= move->size ? 1 : move->size < 256 ? 2 : 3;
            offer(guesses, ADDRESS_MATCHED, unmoved, (Memo){.change = move->shift, .trust = trust});
        }
        offer(guesses, ADDRESS_SAME_TARGET, unmoved,
              recall(model, KEY_TARGET, (uint32_t)target, 0));
        offer(guesses, ADDRESS_NEAR_TARGET, unmoved,
              recall_near(model, KEY_TARGET, (uint32_t)target));
    }
    offer(guesses, ADDRESS_SAME_VALUE, field->old, recall(model, KEY_VALUE, field->old, 0));
    offer(guesses, ADDRESS_NEAR_VALUE, field->old, recall_near(model, KEY_VALUE, field->old));
    offer(guesses, ADDRESS_LAST, field->old,
          (Memo){.change = model->last, .trust = model->last_trust});
    offer(guesses, ADDRESS_EARLIER, field->old, (Memo){.change = model->earlier, .trust = 1});
}

static uint8_t next_trust(uint8_t trust, bool was_right)
{
    return was_right ? (uint8_t)MIN(trust + 1, 3) : 1;
}

static void remember(AddressModel *model, KeyKind kind, uint32_t key, uint32_t change)
{
    static const unsigned low_bits[] = {0, FINE_BITS, COARSE_BITS};
    for (size_t i = 0; i < COUNT_OF(low_bits); i++) {
        const uint32_t hash = key_hash(kind, key, low_bits[i]);
        Memo *memo = &model->memos[hash >> (32 - model->memo_bits)];
        const bool was_right = memo->check == (uint16_t)hash && memo->change == change;
        *memo = (Memo){change, (uint16_t)hash, next_trust(memo->trust, was_right)};
    }
}

void address_learn(AddressModel *model, const Field *field, uint32_t value)
{
    const uint32_t change = value - field->old;
    if (may_be_relative(field))
        remember(model, KEY_TARGET, (uint32_t)target_of(field), change + field->shift);
    remember(model, KEY_VALUE, field->old, change);
    model->last_trust = next_trust(model->last_trust, change == model->last);
    if (change != model->last)
        model->earlier = model->last;
    model->last = change;
}
