#include "core/expand/lzma_predictor.h"

#include "core/base/arithmetic.h"
#include "core/base/memory.h"

enum {
    UNREACHED = 1 << 30,
    SDK_19_STOPS = 2048,
    SDK_19_LAST_VISIT = SDK_19_STOPS - 64,
    /* Each miss wastes a route. Routes get short once that has multiplied the work by this. */
    VISITS_PER_BYTE = 4,
    SHORT_ROUTE_VISITS = 8,
};

/* A token; or a token or none, then a literal, then a repeat of the newest distance. */
typedef struct {
    LzmaToken lead;  /* of length 0 for none */
    uint16_t resume; /* the length of that repeat, or 0 */
} Step;

/* A position, counted from the route's start, and the cheapest known way to it. */
typedef struct {
    LzmaPrice price;
    Step step;
    LzmaHistory history; /* once it has been visited */
} Stop;

struct LzmaPredictor {
    const LzmaModel *model;
    LzmaWindow *window;
    LzmaPrices prices;
    bool is_sdk_9; /* or liblzma, which explores alike */
    Stop stops[LZMA_LOOKAHEAD];
    unsigned farthest;               /* of the stops that were reached */
    LzmaToken route[LZMA_LOOKAHEAD]; /* the tokens to come, the next one last */
    unsigned route_count;
    bool looked_ahead; /* the route ends where a long match was seen */
    uint64_t visits;
};

/* The stop from which steps are being tried. */
typedef struct {
    LzmaPredictor *predictor;
    const LzmaPrices *prices;
    Stop *stop;
    unsigned index, state, phase;
    uint32_t position;
    const uint8_t *here;
    unsigned room; /* for a step */
} Visit;

static const LzmaToken short_repeat = {.length = 1};

LzmaPredictor *lzma_predictor_new(const LzmaModel *model, LzmaWindow *window, LzmaEncoder encoder)
{
    LzmaPredictor *predictor = memory_zeroed(1, sizeof *predictor);
    predictor->model = model;
    predictor->window = window;
    predictor->is_sdk_9 = encoder.dialect != LZMA_SDK_19;
    lzma_prices_start(&predictor->prices, model, encoder);
    for (size_t i = 1; i < COUNT_OF(predictor->stops); i++)
        predictor->stops[i].price = UNREACHED;
    return predictor;
}

void lzma_predictor_free(LzmaPredictor *predictor)
{
    memory_free(predictor);
}

static unsigned length_of(Step step)
{
    return step.lead.length + (step.resume > 0 ? 1U + step.resume : 0);
}

/* Of two ways at one price, the first stays. */
static inline bool offer(const Visit *visit, Step step, LzmaPrice price)
{
    const unsigned length = length_of(step);
    Stop *stop = visit->stop + length;
    if (price >= stop->price)
        return false;
    stop->price = price;
    stop->step = step;
    visit->predictor->farthest = MAX(visit->predictor->farthest, visit->index + length);
    return true;
}

static inline LzmaPrice price_with_kind(const Visit *visit, unsigned kind, bool is_long)
{
    return visit->stop->price +
           lzma_kind_price(visit->prices, visit->state, visit->phase, kind, is_long);
}

/* `price` is that of the way to the end of `lead`. */
static void try_resuming(const Visit *visit, LzmaToken lead, uint32_t distance, LzmaPrice price)
{
    const LzmaPrices *prices = visit->prices;
    const unsigned from = lead.length + 1U, limit = MIN(from + prices->encoder.enough, visit->room);
    const unsigned resume = lzma_agreement(visit->here, distance, from, limit) - from;
    if (visit->index == 0 || resume < LZMA_SHORTEST)
        return;
    const uint32_t position = visit->position + lead.length, mask = prices->model->phase_mask;
    const unsigned state = lead.length > 0 ? lzma_state_after(visit->state, lead) : visit->state;
    const unsigned phase = (position + 1) & mask;
    price += lzma_kind_price(prices, state, position & mask, LZMA_LITERAL, false) +
             lzma_literal_price(prices, state, position, visit->here + lead.length, distance) +
             lzma_kind_price(prices, lzma_state_after(state, LZMA_LITERAL_TOKEN), phase, 0, true) +
             prices->repeat_lengths.of[phase][resume];
    offer(visit, (Step){lead, (uint16_t)resume}, price);
}

/* Whether a short repeat could only be the end of a longer one that reaches the next stop. */
static bool continues_repeat(const Visit *visit)
{
    const Step step = visit->stop[1].step;
    if (visit->predictor->is_sdk_9 && step.resume > 0)
        return true;
    return length_of(step) > 1 && step.lead.kind == 0;
}

static void try_short_repeat(const Visit *visit)
{
    const LzmaPrice price = price_with_kind(visit, 0, false);
    const bool is_sdk_9 = visit->predictor->is_sdk_9;
    const Step step = {.lead = short_repeat};
    if (visit->index == 0) {
        if (is_sdk_9 || lzma_agreement(visit->here, visit->stop->history.recent[0], 0, 2) < 2)
            offer(visit, step, price);
    } else if (!continues_repeat(visit) && (is_sdk_9 || lzma_follows_literal(visit->state))) {
        if (!offer(visit, step, price) && is_sdk_9 && price == visit->stop[1].price)
            visit->stop[1].step = step;
    }
}

static void try_one_byte(const Visit *visit)
{
    const uint32_t distance = visit->stop->history.recent[0];
    const bool repeats = *visit->here == *(visit->here - distance);
    const LzmaPrice announced = price_with_kind(visit, LZMA_LITERAL, false);
    const LzmaPrice to_beat = visit->stop[1].price;
    const bool is_weighed =
        visit->predictor->is_sdk_9 || (announced <= to_beat && !(repeats && to_beat < UNREACHED));
    const bool is_best =
        is_weighed && announced < to_beat &&
        offer(visit, (Step){.lead = LZMA_LITERAL_TOKEN},
              announced + lzma_literal_price(visit->prices, visit->state, visit->position,
                                             visit->here, distance));
    if (repeats)
        try_short_repeat(visit);
    else if (is_weighed && !is_best)
        try_resuming(visit, (LzmaToken){0}, distance, visit->stop->price);
}

/* Returns the length of the repeat. */
static inline unsigned try_repeat(const Visit *visit, uint8_t kind)
{
    const uint32_t distance = visit->stop->history.recent[kind];
    const unsigned longest =
        lzma_agreement(visit->here, distance, 0, MIN(visit->room, visit->prices->encoder.enough));
    if (longest < LZMA_SHORTEST)
        return longest;
    const LzmaPrice *of_length = visit->prices->repeat_lengths.of[visit->phase];
    const LzmaPrice price = price_with_kind(visit, kind, true);
    for (unsigned length = longest; length >= LZMA_SHORTEST; length--)
        offer(visit, (Step){.lead = {0, (uint16_t)length, kind}}, price + of_length[length]);
    try_resuming(visit, (LzmaToken){0, (uint16_t)longest, kind}, distance,
                 price + of_length[longest]);
    return longest;
}

/* Each length, from `length` on, goes to the nearest match that has it. */
static void try_matches(const Visit *visit, LzmaMatches matches, unsigned length)
{
    const LzmaPrice *of_length = visit->prices->match_lengths.of[visit->phase];
    const LzmaPrice announced = price_with_kind(visit, LZMA_MATCH, true);
    for (unsigned i = 0; i < matches.count; i++) {
        LzmaToken match = matches.items[i];
        const unsigned longest = MIN(match.length, visit->room);
        if (length > longest)
            continue;
        LzmaPrice price = 0;
        for (; length <= longest; length++) {
            match.length = (uint16_t)length;
            price = announced + of_length[length] + lzma_distance_price(visit->prices, match);
            offer(visit, (Step){.lead = match}, price);
        }
        try_resuming(visit, match, match.distance, price);
    }
}

static void find_history(Stop *stop)
{
    const Step step = stop->step;
    LzmaHistory history = (stop - length_of(step))->history;
    if (step.lead.length > 0)
        lzma_history_add(&history, step.lead);
    if (step.resume > 0)
        history.state = lzma_state_after(lzma_state_after(history.state, LZMA_LITERAL_TOKEN),
                                         (LzmaToken){.length = step.resume});
    stop->history = history;
}

static void visit_stop(LzmaPredictor *predictor, unsigned index, LzmaMatches matches)
{
    const uint32_t position = predictor->model->position + index;
    const unsigned last_stop = (predictor->is_sdk_9 ? LZMA_LOOKAHEAD : SDK_19_STOPS) - 1;
    Stop *stop = &predictor->stops[index];
    if (index > 0)
        find_history(stop);
    const Visit visit = {.predictor = predictor,
                         .prices = &predictor->prices,
                         .stop = stop,
                         .index = index,
                         .state = stop->history.state,
                         .phase = position & predictor->model->phase_mask,
                         .position = position,
                         .here = lzma_window_at(predictor->window, position),
                         .room = MIN(predictor->window->size - position, last_stop - index)};
    try_one_byte(&visit);
    const unsigned repeated = try_repeat(&visit, 0);
    for (unsigned kind = 1; kind < LZMA_RECENTS; kind++)
        try_repeat(&visit, (uint8_t)kind);
    if (matches.count > 0)
        try_matches(&visit, matches, MAX(repeated + 1, LZMA_SHORTEST));
    predictor->visits++;
}

static bool has_long_match(const LzmaPredictor *predictor, LzmaMatches matches)
{
    return matches.count > 0 &&
           matches.items[matches.count - 1].length == predictor->window->enough;
}

/* The last of the cheapest, from `index` on. */
static unsigned cheapest_stop(const LzmaPredictor *predictor, unsigned index)
{
    for (unsigned i = index + 1; i <= predictor->farthest; i++)
        if (predictor->stops[i].price <= predictor->stops[index].price)
            index = i;
    return index;
}

/* Visits stops until all ways meet, and returns the one at which the route ends. */
static unsigned explore(LzmaPredictor *predictor)
{
    const uint32_t start = predictor->model->position;
    const bool is_hurried =
        predictor->visits > VISITS_PER_BYTE * ((uint64_t)start + LZMA_LOOKAHEAD);
    unsigned index = 0;
    do {
        if (!predictor->is_sdk_9 && index == SDK_19_LAST_VISIT)
            return cheapest_stop(predictor, index);
        const LzmaMatches matches = lzma_window_matches(predictor->window, start + index);
        predictor->looked_ahead = has_long_match(predictor, matches);
        if (predictor->looked_ahead)
            break;
        visit_stop(predictor, index++, matches);
    } while (index < predictor->farthest && !(is_hurried && index == SHORT_ROUTE_VISITS));
    return index;
}

static void add_to_route(LzmaPredictor *predictor, LzmaToken token)
{
    predictor->route[predictor->route_count++] = token;
}

static void find_route(LzmaPredictor *predictor)
{
    predictor->stops[0].history = predictor->model->history;
    for (unsigned index = explore(predictor); index > 0;) {
        const Step step = predictor->stops[index].step;
        if (step.resume > 0) {
            add_to_route(predictor, (LzmaToken){.length = step.resume});
            add_to_route(predictor, LZMA_LITERAL_TOKEN);
        }
        if (step.lead.length > 0)
            add_to_route(predictor, step.lead);
        index -= length_of(step);
    }
    for (; predictor->farthest > 0; predictor->farthest--)
        predictor->stops[predictor->farthest].price = UNREACHED;
}

/* Finds a token that an encoder takes without weighing any other. */
static bool find_obvious(LzmaPredictor *predictor, LzmaToken *token)
{
    LzmaWindow *window = predictor->window;
    const uint32_t position = predictor->model->position;
    const uint8_t *here = lzma_window_at(window, position);
    const unsigned room = MIN(window->size - position, LZMA_LONGEST);
    *token = LZMA_LITERAL_TOKEN;
    if (position == 0 || room < LZMA_SHORTEST)
        return true;
    for (unsigned kind = 0; kind < LZMA_RECENTS; kind++) {
        const unsigned length =
            lzma_agreement(here, predictor->model->history.recent[kind], 0, room);
        if (length > token->length)
            *token = (LzmaToken){0, (uint16_t)length, (uint8_t)kind};
    }
    if (token->length >= window->enough)
        return true;
    const LzmaMatches matches = lzma_window_matches(window, position);
    if (!has_long_match(predictor, matches))
        return matches.count == 0 && token->length == 1 &&
               *here != *(here - predictor->model->history.recent[0]);
    *token = matches.items[matches.count - 1];
    token->length = (uint16_t)lzma_agreement(here, token->distance, token->length, room);
    return true;
}

LzmaToken lzma_predict(LzmaPredictor *predictor)
{
    if (predictor->route_count == 0) {
        if (!predictor->looked_ahead)
            lzma_prices_renew(&predictor->prices);
        predictor->looked_ahead = false;
        LzmaToken obvious;
        if (find_obvious(predictor, &obvious))
            add_to_route(predictor, obvious);
        else
            find_route(predictor);
    }
    return predictor->route[predictor->route_count - 1];
}

bool lzma_predictor_learn(LzmaPredictor *predictor, LzmaToken token)
{
    const LzmaToken predicted = predictor->route[--predictor->route_count];
    const bool was_right = token.kind == predicted.kind && token.length == predicted.length &&
                           token.distance == predicted.distance;
    if (!was_right)
        predictor->route_count = 0;
    lzma_prices_count(&predictor->prices, token);
    return was_right;
}
