#include "core/base/holdings.h"

#include <stdint.h>
#include <stdlib.h>

enum {
    FIRST_CAPACITY = 64
};

static size_t home_of(const Holdings *holdings, Holding holding)
{
    const uint64_t mixed = (uintptr_t)holding.resource * UINT64_C(0x9e3779b97f4a7c15);
    return (size_t)(mixed >> 32) & (holdings->capacity - 1);
}

/* Where it is, or else the empty slot where it belongs. */
static size_t slot_of(const Holdings *holdings, Holding holding)
{
    const Holding *slots = holdings->slots;
    size_t at = home_of(holdings, holding);
    while (slots[at].release &&
           (slots[at].resource != holding.resource || slots[at].release != holding.release))
        at = (at + 1) & (holdings->capacity - 1);
    return at;
}

static bool grow(Holdings *holdings)
{
    const size_t capacity = holdings->capacity > 0 ? 2 * holdings->capacity : FIRST_CAPACITY;
    const Holdings larger = {calloc(capacity, sizeof(Holding)), holdings->count, capacity};
    if (!larger.slots)
        return false;
    for (size_t i = 0; i < holdings->capacity; i++)
        if (holdings->slots[i].release)
            larger.slots[slot_of(&larger, holdings->slots[i])] = holdings->slots[i];
    free(holdings->slots);
    *holdings = larger;
    return true;
}

bool holdings_add(Holdings *holdings, Holding holding)
{
    if (holdings->count >= holdings->capacity / 4 * 3 && !grow(holdings))
        return false;
    Holding *slot = &holdings->slots[slot_of(holdings, holding)];
    holdings->count += !slot->release;
    *slot = holding;
    return true;
}

/* Each later one that the gap would cut off from its home moves up into it. */
void holdings_remove(Holdings *holdings, Holding holding)
{
    if (holdings->count == 0)
        return;
    Holding *slots = holdings->slots;
    const size_t mask = holdings->capacity - 1;
    size_t gap = slot_of(holdings, holding);
    if (!slots[gap].release)
        return;
    for (size_t at = (gap + 1) & mask; slots[at].release; at = (at + 1) & mask) {
        if (((at - home_of(holdings, slots[at])) & mask) >= ((at - gap) & mask)) {
            slots[gap] = slots[at];
            gap = at;
        }
    }
    slots[gap] = (Holding){0};
    holdings->count--;
}

void holdings_release_all(const Holdings *holdings)
{
    for (size_t i = 0; i < holdings->capacity; i++)
        if (holdings->slots[i].release)
            holdings->slots[i].release(holdings->slots[i].resource);
}

void holdings_free(Holdings *holdings)
{
    free(holdings->slots);
    *holdings = (Holdings){0};
}
