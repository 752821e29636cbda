/* Its contexts are part of the format. */
#include "core/deflate/modelled.h"

#include "core/base/arithmetic.h"
#include "core/base/memory.h"
#include "core/deflate/piece.h"

enum {
    OFF_ROUTE = 1 << 20, /* the cost of a token that passes the route's end */
    NEAR_COST = 7,
    HASTY_BYTES = 4,
    MOST_START_BITS = 16,
    MOST_HASTE = 32,
};

/* What an encoder could do at one place. */
typedef struct {
    const Candidates *found;
    uint32_t longest;
    uint32_t step; /* the size of the route's token, or 0 if the longest match is enough */
    uint32_t literal_cost;
    uint32_t costs[MATCH_MAX + 1];    /* to the route's end, by the length of the match */
    uint32_t cheapest[MATCH_MAX + 1]; /* of those up to this length */
} Options;

Modelled *modelled_new(History *history, Corrections *corrections, uint32_t enough)
{
    Modelled *modelled = memory_zeroed(1, sizeof *modelled);
    modelled->history = history;
    modelled->corrections = corrections;
    candidates_start(&modelled->finder, history, enough);
    modelled->start_bits = table_bits(4 * history->size, MOST_START_BITS);
    modelled->starts = memory_zeroed((size_t)1 << modelled->start_bits, sizeof *modelled->starts);
    return modelled;
}

void modelled_free(Modelled *modelled)
{
    if (!modelled)
        return;
    candidates_free(&modelled->finder);
    memory_free(modelled->starts);
    memory_free(modelled);
}

static uint32_t pack(uint32_t first, uint32_t second, uint32_t third, uint32_t fourth)
{
    return first | second << 8 | third << 16 | fourth << 24;
}

/* `left` less `right`, kept within `most` either way, and counted from the least. */
static uint32_t compare(uint32_t left, uint32_t right, uint32_t most)
{
    return left >= right ? most + MIN(left - right, most) : most - MIN(right - left, most);
}

static uint32_t slot_of(DeflateToken match)
{
    return match.distance > 0 ? deflate_code_distance(match).symbol : 0;
}

static DeflateToken longest_ahead(Modelled *modelled, uint32_t ahead)
{
    return candidates_at(&modelled->finder, modelled->history->at + ahead)->longest;
}

/* The nearest candidate that is long enough. */
static DeflateToken match_for(const Options *options, uint32_t length)
{
    const DeflateToken *match = options->found->matches;
    while (match->value < length)
        match++;
    return *match;
}

static void weigh_options(Modelled *modelled, uint64_t limit, Options *options)
{
    Route *route = &modelled->route;
    const uint64_t at = modelled->history->at;
    if (at >= route->trusted_stop)
        route_plan(route, &modelled->finder, limit);
    const uint32_t *costs = route->costs + (at - route->start);
    const uint32_t room = (uint32_t)(route->stop - at);
    const DeflateToken *match = options->found->matches;
    options->step = route->steps[at - route->start];
    options->literal_cost =
        room > 0 ? route->literal_prices[*history_bytes(modelled->history, at)] + costs[1]
                 : OFF_ROUTE;
    options->cheapest[MATCH_MIN - 1] = OFF_ROUTE;
    for (uint32_t length = MATCH_MIN; length <= options->longest; length++) {
        match += match->value < length;
        options->costs[length] = length > room ? OFF_ROUTE
                                               : route_distance_price(route, *match) +
                                                     route->length_prices[length] + costs[length];
        options->cheapest[length] = MIN(options->cheapest[length - 1], options->costs[length]);
    }
}

static bool code_is_match(Modelled *modelled, const Options *options, bool is_match)
{
    const uint32_t longest = options->longest, planned = MIN(options->step, 2U);
    const uint32_t saving = compare(options->literal_cost, options->cheapest[longest], NEAR_COST);
    const DeflateToken here = options->found->longest, next = longest_ahead(modelled, 1);
    const uint32_t gain = compare(next.value, longest, 4);
    const uint32_t contexts[MIXED_CONTEXTS] = {
        pack(saving, planned, modelled->strays & 3, 0),
        pack(MIN(longest, 18U), gain, compare(modelled->declined, longest, 1),
             modelled->declined > 0),
        pack(MIN(longest, 6U), slot_of(here), next.value > longest, planned),
        pack(gain, compare(slot_of(here) / 2, slot_of(next) / 2, 8), longest > MATCH_MIN,
             compare(longest_ahead(modelled, 2).value, longest + 1, 1)),
        pack(saving, MIN(options->step, 6U), MIN(longest, 6U), gain),
    };
    return corrections_mixed(modelled->corrections, ASK_MATCH, contexts, is_match);
}

/* Asks of each length in turn, from the longest down. */
static uint32_t code_length(Modelled *modelled, const Options *options, uint32_t actual)
{
    uint32_t length = options->longest;
    for (; length > MATCH_MIN; length--) {
        const uint32_t shortfall = MIN(options->longest - length, 3U);
        const uint32_t saving =
            compare(options->cheapest[length - 1], options->costs[length], NEAR_COST);
        const uint32_t planned =
            options->step < MATCH_MIN ? 3 + options->step : compare(options->step, length, 1);
        const DeflateToken match = match_for(options, length);
        const uint32_t is_whole = match.value == length;
        const uint32_t contexts[MIXED_CONTEXTS] = {
            pack(saving, planned, shortfall > 0, modelled->strays & 1),
            pack(MIN(length, 40U), shortfall, is_whole, planned),
            pack(slot_of(match), is_whole, shortfall, slot_of(match_for(options, length - 1)) / 2),
            pack(saving, is_whole, shortfall, MIN(longest_ahead(modelled, length).value, 6U)),
            pack(planned, is_whole, modelled->strays & 15, shortfall),
        };
        if (corrections_mixed(modelled->corrections, ASK_LENGTH, contexts, length == actual))
            break;
    }
    return length;
}

static uint32_t code_distance(Modelled *modelled, const Options *options, DeflateToken token)
{
    const DeflateToken nearest = match_for(options, token.value);
    const uint32_t is_longest = token.value == options->longest, slot = slot_of(nearest);
    const uint32_t contexts[MIXED_CONTEXTS] = {
        pack(is_longest, nearest.value == token.value, options->step == 0, 0),
        pack(MIN(token.value, 40U), is_longest, token.value == MATCH_MAX, 0),
        pack(slot, is_longest, 0, 0),
        pack(slot, slot_of(options->found->longest), nearest.value == options->longest, 0),
        pack(modelled->strays & 15, token.value == options->step, is_longest, 0),
    };
    if (corrections_mixed(modelled->corrections, ASK_DISTANCE, contexts,
                          token.distance == nearest.distance))
        return nearest.distance;
    return history_code_distance(modelled->history, modelled->corrections, token.value,
                                 token.distance);
}

/* A match that is longer than any candidate. */
static bool code_unforeseen(Modelled *modelled, uint32_t longest, uint32_t room,
                            DeflateToken *token)
{
    const uint32_t least = MAX(longest + 1, MATCH_MIN);
    const uint32_t length =
        least + corrections_number(modelled->corrections, ASK_LONGER, token->value - least);
    if (length > room)
        return false;
    token->value = (uint16_t)length;
    token->distance = (uint16_t)history_code_distance(modelled->history, modelled->corrections,
                                                      length, token->distance);
    return token->distance > 0;
}

/* What the fastest encoders take: they remember only where tokens start, and try the last one. */
static DeflateToken hasty_token(Modelled *modelled, uint32_t room)
{
    const uint64_t at = modelled->history->at;
    const uint8_t *here = history_bytes(modelled->history, at);
    const DeflateToken literal = {.value = *here};
    if (room < HASTY_BYTES)
        return literal;
    uint32_t *last =
        &modelled->starts[hash_pair(0, bytes_load32(here)) >> (32 - modelled->start_bits)];
    const uint32_t distance = (uint32_t)at - *last;
    *last = (uint32_t)at;
    if (distance == 0 || distance > HISTORY_REACH)
        return literal;
    const size_t length = bytes_common_prefix(here - distance, here, room);
    return length < HASTY_BYTES ? literal : (DeflateToken){(uint16_t)distance, (uint16_t)length};
}

static bool code_is_hasty(Modelled *modelled, const Options *options, DeflateToken hasty,
                          bool is_hasty)
{
    const DeflateToken best = options->found->longest;
    const uint32_t size = deflate_token_size(hasty), is_best = hasty.distance == best.distance;
    const uint32_t contexts[MIXED_CONTEXTS] = {
        pack(size > 1, is_best, MIN(options->longest, 5U), 0),
        pack(MIN(size, 12U), MIN(options->longest, 12U), is_best, 0),
        pack(slot_of(hasty), is_best, options->longest > MATCH_MIN, 0),
        pack(slot_of(best), size > 1, is_best, options->longest > MATCH_MIN),
        pack(size > 1, MIN(options->found->count, 4U), MIN(modelled->declined, 5U), is_best),
    };
    return corrections_mixed(modelled->corrections, ASK_HASTY, contexts, is_hasty);
}

static void learn_habits(Modelled *modelled, const Options *options, DeflateToken hasty,
                         DeflateToken token)
{
    const bool strays =
        deflate_token_size(token) != (options->step ? options->step : options->longest);
    const bool is_hasty = deflate_tokens_equal(token, hasty);
    modelled->strays = modelled->strays << 1 | strays;
    modelled->declined = token.distance > 0 ? 0 : options->longest;
    /* Encoders that look ahead also pass over short matches, so a literal proves little. */
    if (is_hasty && strays && token.distance > 0)
        modelled->haste = MIN(modelled->haste + 2, MOST_HASTE);
    else if (!is_hasty && modelled->haste > 0)
        modelled->haste--;
}

static bool code_choice(Modelled *modelled, const Options *options, DeflateToken hasty,
                        DeflateToken *token)
{
    if (modelled->haste > MOST_HASTE / 2 &&
        code_is_hasty(modelled, options, hasty, deflate_tokens_equal(*token, hasty))) {
        *token = hasty;
    } else if (code_is_match(modelled, options, token->distance > 0)) {
        token->value = (uint16_t)code_length(modelled, options, token->value);
        token->distance = (uint16_t)code_distance(modelled, options, *token);
        return token->distance > 0;
    } else {
        *token = (DeflateToken){.value = *history_bytes(modelled->history, modelled->history->at)};
    }
    return true;
}

bool modelled_code(Modelled *modelled, uint64_t limit, DeflateToken *token)
{
    const History *history = modelled->history;
    const uint32_t room = (uint32_t)MIN(limit - history->at, MATCH_MAX);
    const DeflateToken hasty = hasty_token(modelled, room);
    Options options;
    options.found = candidates_at(&modelled->finder, history->at);
    options.longest = MIN(options.found->longest.value, room);
    const bool has_choice = options.longest >= MATCH_MIN;
    if (corrections_miss(modelled->corrections, ASK_LONGER,
                         options.longest >= modelled->finder.enough ? 2U : has_choice,
                         token->distance > 0 && token->value > options.longest))
        return code_unforeseen(modelled, options.longest, room, token);
    if (!has_choice) {
        *token = (DeflateToken){.value = *history_bytes(history, history->at)};
        modelled->declined = 0;
        return true;
    }
    weigh_options(modelled, limit, &options);
    if (!code_choice(modelled, &options, hasty, token))
        return false;
    learn_habits(modelled, &options, hasty, *token);
    return true;
}
