#include "core/deflate/route.h"

#include "core/base/arithmetic.h"

enum {
    UNSEEN_MAIN_PRICE = 11,
    UNSEEN_DISTANCE_PRICE = 6,
    UNTRUSTED_BYTES = 320,
    TIE_STEPS = 24,
};

static uint8_t price_of(const HuffmanCode *code, CodedSymbol coded, unsigned unseen)
{
    const unsigned length = code->lengths[coded.symbol];
    return (uint8_t)((length > 0 ? length : unseen) + coded.extra_bits);
}

void route_set_prices(Route *route, const BlockCodes *codes)
{
    for (unsigned byte = 0; byte < END_OF_BLOCK; byte++)
        route->literal_prices[byte] =
            price_of(&codes->main, (CodedSymbol){.symbol = byte}, UNSEEN_MAIN_PRICE);
    for (unsigned length = MATCH_MIN; length <= MATCH_MAX; length++)
        route->length_prices[length] =
            price_of(&codes->main, deflate_code_value((DeflateToken){1, (uint16_t)length}),
                     UNSEEN_MAIN_PRICE);
    for (unsigned slot = 0; slot < DISTANCE_SYMBOLS; slot++)
        route->slot_prices[slot] = price_of(
            &codes->distance, (CodedSymbol){.symbol = slot, .extra_bits = MAX(slot / 2, 1U) - 1},
            UNSEEN_DISTANCE_PRICE);
    route->trusted_stop = 0;
}

/*
 * Of two ways from `from` that cost the same, a parser that works forwards keeps the one whose last
 * token before they meet starts first.
 */
static bool wins_tie(const Route *route, uint32_t from, uint32_t step, uint32_t rival_step)
{
    uint32_t mine = from + step, theirs = from + rival_step, my_last = from, their_last = from;
    for (unsigned i = 0; i < TIE_STEPS && mine != theirs; i++) {
        if (mine < theirs) {
            my_last = mine;
            mine += route->steps[mine];
        } else {
            their_last = theirs;
            theirs += route->steps[theirs];
        }
    }
    return my_last < their_last;
}

static inline void plan_place(Route *route, uint32_t index, uint32_t room, uint8_t byte,
                              const Candidates *found)
{
    const uint32_t *costs = route->costs + index;
    uint32_t best = route->literal_prices[byte] + costs[1], step = 1, length = MATCH_MIN;
    for (uint32_t i = 0; i < found->count; i++) {
        const uint32_t price = route_distance_price(route, found->matches[i]);
        for (const uint32_t most = MIN(found->matches[i].value, room); length <= most; length++) {
            const uint32_t cost = price + route->length_prices[length] + costs[length];
            if (cost < best || (cost == best && wins_tie(route, index, length, step))) {
                best = cost;
                step = length;
            }
        }
    }
    route->costs[index] = best;
    route->steps[index] = (uint16_t)step;
}

void route_plan(Route *route, CandidateFinder *finder, uint64_t limit)
{
    const uint64_t start = finder->history->at;
    const uint32_t most = (uint32_t)MIN(limit - start, ROUTE_BYTES);
    uint32_t size = 0;
    while (size < most && candidates_at(finder, start + size)->longest.value <= finder->enough)
        size++;
    route->start = start;
    route->stop = start + size;
    route->trusted_stop = route->stop - (size == ROUTE_BYTES ? UNTRUSTED_BYTES : 0);
    route->costs[size] = route->steps[size] = 0;
    const uint8_t *bytes = history_bytes(finder->history, start);
    for (uint32_t i = size; i-- > 0;)
        plan_place(route, i, size - i, bytes[i], candidates_at(finder, start + i));
}
