/* The cheapest tokens from each place of a stretch to its end, as an optimal parser finds them. */
#ifndef SHIPDIFF_CORE_DEFLATE_ROUTE_H
#define SHIPDIFF_CORE_DEFLATE_ROUTE_H

#include "core/deflate/candidates.h"

enum {
    ROUTE_BYTES = 3072
};

typedef struct {
    /* In bits, with the extra ones. */
    uint8_t literal_prices[END_OF_BLOCK], length_prices[MATCH_MAX + 1],
        slot_prices[DISTANCE_SYMBOLS];
    uint64_t start, stop;
    uint64_t trusted_stop; /* from here on, plan again */
    uint32_t costs[ROUTE_BYTES + 1];
    uint16_t steps[ROUTE_BYTES + 1]; /* the size of the first token */
} Route;

/* Takes the prices from the lengths of `codes`, and forgets the plan. */
void route_set_prices(Route *route, const BlockCodes *codes);
/*
 * Plans from the history's place, at most to `limit`. It stops before a match that is longer than
 * the finder's `enough`, so it is empty if one starts here.
 */
void route_plan(Route *route, CandidateFinder *finder, uint64_t limit);

static inline uint32_t route_distance_price(const Route *route, DeflateToken match)
{
    return route->slot_prices[deflate_code_distance(match).symbol];
}

#endif
