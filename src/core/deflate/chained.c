/* The rules are those of core/io/matcher.c, with zlib's further settings. */
#include "core/deflate/chained.h"

#include "core/base/arithmetic.h"

enum {
    FEWEST_WINDOW_BITS = 9,
    MOST_WINDOW_BITS = 15,
    LONGEST_FILTERED = 5,
    FIRST_EARLY_ENDING_LEVEL = 3,
    ENTERED_AHEAD = 1024,
    PATIENCE = 12, /* candidates that are tried before a short cut */
    FEWEST_TO_CUT = 100,
};

static bool uses_chains(DeflateSettings settings)
{
    return settings.level > 0 && settings.strategy <= STRATEGY_FILTERED;
}

void chained_start(Chained *chained, History *history, DeflateSettings settings)
{
    const unsigned bits =
        settings.window_bits ? MAX(settings.window_bits, FEWEST_WINDOW_BITS) : MOST_WINDOW_BITS;
    *chained = (Chained){.history = history,
                         .settings = settings,
                         .level = match_levels[settings.level],
                         .is_lazy = uses_chains(settings) && settings.level > LAST_GREEDY_LEVEL,
                         .farthest = (1U << bits) - MATCHER_MARGIN,
                         .ahead_at = UINT64_MAX};
}

static inline uint16_t load_pair(const uint8_t *bytes)
{
    uint16_t pair;
    memcpy(&pair, bytes, sizeof pair);
    return pair;
}

/* A search for the nearest of the longest matches at `offset`. */
typedef struct {
    const History *history;
    uint64_t offset;
    const uint8_t *here;
    uint32_t left, enough, too_far, candidates;
    uint32_t longest, nearest; /* so far; `nearest` is 0 until the rival is beaten */
} Search;

/* How long the match is, if it can be longer than the longest so far; else 0. */
static inline uint32_t length_at(const Search *search, uint32_t distance)
{
    const uint8_t *here = search->here, *edge = here + search->longest - 1;
    return load_pair(edge - distance) == load_pair(edge)
               ? (uint32_t)bytes_common_prefix(here - distance, here, search->left)
               : 0;
}

/* Tries `count` candidates from `*distance` on. True if that ends the search. */
static inline bool walk_chain(Search *search, uint32_t *distance, uint32_t count)
{
    const uint16_t *previous = search->history->previous;
    for (uint16_t place = (uint16_t)(search->offset - *distance); count > 0; count--) {
        const uint32_t length = length_at(search, *distance);
        if (length > search->longest) {
            search->longest = length;
            search->nearest = *distance;
            if (length >= search->enough)
                return true;
        }
        place = previous[place];
        *distance = (uint16_t)(search->offset - place);
        if (*distance >= search->too_far)
            return true;
    }
    return false;
}

/* Of the places whose three bytes a longer match must have, the one with the shortest chain. */
static inline uint16_t rarest_place(const Search *search)
{
    const uint16_t *ordinals = search->history->ordinals;
    uint16_t rarest = (uint16_t)search->offset;
    uint16_t fewest = ordinals[rarest];
    for (uint32_t i = 1; i + 2 <= search->longest; i++) {
        const uint16_t place = (uint16_t)(search->offset + i);
        if (ordinals[place] < fewest) {
            fewest = ordinals[place];
            rarest = place;
        }
    }
    return rarest;
}

/* Gives what the rest of the walk would, by a shorter chain. False if that is no quicker. */
static inline bool cut_short(Search *search)
{
    const History *history = search->history;
    const uint16_t offset = (uint16_t)search->offset;
    uint16_t tail = rarest_place(search), place = tail;
    if (tail == offset)
        return false;
    for (uint32_t steps = search->candidates; steps > 0; steps--) {
        place = history->previous[place];
        const uint32_t distance = (uint16_t)(tail - place);
        if (distance >= search->too_far)
            return true;
        const uint32_t length = length_at(search, distance);
        if (length <= search->longest)
            continue;
        const uint16_t rank = (uint16_t)(history->ordinals[offset] -
                                         history->ordinals[(uint16_t)(offset - distance)]);
        if (rank > search->candidates)
            return true;
        search->longest = length;
        search->nearest = distance;
        if (length >= search->enough)
            return true;
        const uint16_t newest = (uint16_t)(offset + length - 2);
        if (history->ordinals[newest] < history->ordinals[tail] / 2)
            place = tail = newest;
    }
    return false;
}

/* Looks for a short cut now and then, if the match has grown. */
static inline void walk_or_cut(Search *search, uint32_t distance)
{
    uint32_t tried = MATCH_MIN - 1;
    for (uint32_t done = 0, step = PATIENCE; done < search->candidates; done += step, step = done) {
        if (walk_chain(search, &distance, MIN(step, search->candidates - done)) ||
            (search->longest > tried && cut_short(search)))
            return;
        tried = search->longest;
    }
}

/* Zeros if no match is longer than `rival`. */
static inline DeflateToken find_match(const Chained *chained, uint64_t offset, uint32_t rival)
{
    const History *history = chained->history;
    const uint32_t left = (uint32_t)MIN(history->size - offset, MATCH_MAX);
    if (left <= rival)
        return (DeflateToken){0};
    uint32_t distance = (uint16_t)(offset - history->previous[(uint16_t)offset]);
    if (distance > chained->farthest || distance >= offset - chained->floor)
        return (DeflateToken){0};
    const bool is_strong = chained->is_lazy && rival >= chained->level.strong;
    Search search = {.history = history,
                     .offset = offset,
                     .here = history_bytes(history, offset),
                     .left = left,
                     .enough = MIN(chained->level.enough, left),
                     .too_far = (uint32_t)MIN(offset - chained->floor, chained->farthest),
                     .candidates = chained->level.candidates / (is_strong ? 4U : 1U),
                     .longest = rival};
    if (search.candidates < FEWEST_TO_CUT)
        walk_chain(&search, &distance, search.candidates);
    else
        walk_or_cut(&search, distance);
    return search.nearest > 0 ? (DeflateToken){(uint16_t)search.nearest, (uint16_t)search.longest}
                              : (DeflateToken){0};
}

static DeflateToken search_lazily(const Chained *chained, uint64_t offset, uint32_t rival)
{
    if (rival >= chained->level.final)
        return (DeflateToken){0};
    const DeflateToken match = find_match(chained, offset, MAX(rival, MATCH_MIN - 1));
    const bool is_poor = chained->settings.strategy == STRATEGY_FILTERED
                             ? match.value <= LONGEST_FILTERED
                             : match.value == MATCH_MIN && match.distance > FARTHEST_OF_THREE_BYTES;
    return is_poor ? (DeflateToken){0} : match;
}

/* A match gives way to a longer one at the next byte. */
static DeflateToken predict_lazily(Chained *chained)
{
    History *history = chained->history;
    const uint64_t at = history->at;
    if (history->entered < MIN(at + MATCHER_MARGIN, history->size))
        history_enter(history, MIN(at + ENTERED_AHEAD, history->size));
    const DeflateToken match =
        chained->ahead_at == at ? chained->ahead : search_lazily(chained, at, 0);
    if (match.value == 0)
        return match;
    chained->ahead = search_lazily(chained, at + 1, match.value);
    if (chained->ahead.value == 0)
        return match;
    chained->ahead_at = at + 1;
    return (DeflateToken){0};
}

static DeflateToken predict_run(const Chained *chained)
{
    const History *history = chained->history;
    if (history->at == chained->floor)
        return (DeflateToken){0};
    const uint8_t *here = history_bytes(history, history->at);
    const size_t length =
        bytes_common_prefix(here - 1, here, (size_t)MIN(history->size - history->at, MATCH_MAX));
    return length >= MATCH_MIN ? (DeflateToken){1, (uint16_t)length} : (DeflateToken){0};
}

DeflateToken chained_predict(Chained *chained)
{
    History *history = chained->history;
    DeflateToken token = {0};
    if (chained->is_lazy) {
        token = predict_lazily(chained);
    } else if (uses_chains(chained->settings)) {
        history_enter(history, history->at + 1);
        token = find_match(chained, history->at, MATCH_MIN - 1);
    } else if (chained->settings.strategy == STRATEGY_RLE) {
        token = predict_run(chained);
    }
    if (token.distance == 0)
        token.value = *history_bytes(history, history->at);
    return token;
}

void chained_accept(Chained *chained, DeflateToken token)
{
    History *history = chained->history;
    const unsigned size = deflate_token_size(token);
    history->at += size;
    if (!chained->is_lazy && size > chained->level.indexed && uses_chains(chained->settings))
        history->entered = history->at;
}

bool chained_block_is_full(const Chained *chained, const DeflateBlock *block, uint64_t start)
{
    const DeflateSettings settings = chained->settings;
    if (settings.flavour == FLAVOUR_ZLIB)
        return block->count == (64U << settings.memory_level) - 1;
    if (block->count == 0 || settings.level < FIRST_EARLY_ENDING_LEVEL)
        return block->count == BLOCK_MAX_TOKENS;
    const uint64_t chosen_at = chained->history->at + chained->is_lazy -
                               deflate_token_size(block->tokens[block->count - 1]);
    return block->count == BLOCK_MAX_TOKENS ||
           deflate_block_is_ripe(block, (uint32_t)(chosen_at - start));
}
