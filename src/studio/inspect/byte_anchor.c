#include "studio/inspect/byte_anchor.h"

#include <string.h>

#include "core/base/arithmetic.h"

#define HASH_FACTOR UINT64_C(0x9e3779b97f4a7c15)

enum {
    MOST_SLOT_BITS = 16,
    /* Far apart, a short match is likely to be chance. */
    FAR_BYTES = 256,
    FAR_ANCHOR_BYTES = 2 * BYTE_DIFF_GAP
};

/* Where blocks of the old side first occur. */
typedef struct {
    uint32_t *slots; /* an offset plus 1, or 0 */
    unsigned bits;
} Index;

static uint32_t *slot_of(const Index *index, const uint8_t *block)
{
    uint64_t halves[BYTE_DIFF_GAP / sizeof(uint64_t)];
    memcpy(halves, block, sizeof halves);
    const uint64_t first = halves[0] * HASH_FACTOR;
    return &index->slots[((first ^ first >> 32 ^ halves[1]) * HASH_FACTOR) >> (64 - index->bits)];
}

/* Padding is found everywhere, so it says nothing of a shift. */
static bool is_padding(const uint8_t *block)
{
    return memcmp(block, block + 1, BYTE_DIFF_GAP - 1) == 0;
}

static Index index_make(ByteRun old)
{
    Index index = {.bits = 1};
    while (index.bits < MOST_SLOT_BITS && (size_t)1 << index.bits < 2 * old.size)
        index.bits++;
    index.slots = memory_zeroed((size_t)1 << index.bits, sizeof *index.slots);
    const size_t stride = 1 + (old.size >> (MOST_SLOT_BITS - 1));
    for (size_t at = 0; at + BYTE_DIFF_GAP <= old.size; at += stride) {
        uint32_t *slot = slot_of(&index, old.bytes + at);
        if (*slot == 0 && !is_padding(old.bytes + at))
            *slot = (uint32_t)at + 1;
    }
    return index;
}

/* SIZE_MAX if the two never agree at one offset. */
static size_t find_unshifted(ByteRun old, ByteRun new)
{
    const size_t size = MIN(old.size, new.size);
    for (size_t at = 0, equal = 0; at < size; at++) {
        equal = old.bytes[at] == new.bytes[at] ? equal + 1 : 0;
        if (equal == BYTE_DIFF_GAP)
            return at + 1 - equal;
    }
    return SIZE_MAX;
}

static bool is_anchor(ByteRun old, size_t old_at, ByteRun new, size_t new_at)
{
    const size_t size = MAX(old_at, new_at) < FAR_BYTES ? BYTE_DIFF_GAP : FAR_ANCHOR_BYTES;
    return old_at + size <= old.size &&
           new_at + size <= new.size &&memcmp(old.bytes + old_at, new.bytes + new_at, size) == 0;
}

/* Of those that skip less than `nearest` on both sides. */
static bool find_shifted(ByteRun old, ByteRun new, size_t nearest, size_t skipped[SIDE_COUNT])
{
    const Index index = index_make(old);
    bool found = false;
    for (size_t at = 0; at < nearest && at + BYTE_DIFF_GAP <= new.size; at++) {
        const size_t slot = *slot_of(&index, new.bytes + at);
        if (slot == 0 || slot > nearest || !is_anchor(old, slot - 1, new, at))
            continue;
        found = true;
        skipped[SIDE_OLD] = slot - 1;
        skipped[SIDE_NEW] = at;
        nearest = MAX(slot - 1, at);
    }
    free(index.slots);
    return found;
}

bool byte_anchor_find(const ByteRun runs[SIDE_COUNT], size_t skipped[SIDE_COUNT])
{
    const ByteRun old = runs[SIDE_OLD], new = runs[SIDE_NEW];
    const size_t unshifted = find_unshifted(old, new);
    skipped[SIDE_OLD] = skipped[SIDE_NEW] = unshifted;
    if (unshifted <= BYTE_DIFF_GAP || !find_shifted(old, new, unshifted, skipped))
        return unshifted != SIZE_MAX;
    /* The index has only some of a long run's blocks, so the stretch may begin earlier. */
    while (skipped[SIDE_OLD] > 0 && skipped[SIDE_NEW] > 0 &&
           old.bytes[skipped[SIDE_OLD] - 1] == new.bytes[skipped[SIDE_NEW] - 1]) {
        skipped[SIDE_OLD]--;
        skipped[SIDE_NEW]--;
    }
    return true;
}
