/* The rules are those of core/io/matcher.c, with zlib's further settings. */
#include "core/deflate/chained.h"

#include "core/base/arithmetic.h"

enum {
    FEWEST_WINDOW_BITS = 9,
    MOST_WINDOW_BITS = 15,
    LONGEST_FILTERED = 5,
    FIRST_EARLY_ENDING_LEVEL = 3,
    ENTERED_AHEAD = 1024,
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

/* The nearest of the longest matches at `offset`, or zeros if none is longer than `longest`. */
static inline DeflateToken search(const Chained *chained, uint64_t offset, uint32_t longest)
{
    const History *history = chained->history;
    const uint16_t *previous = history->previous;
    const uint32_t left = (uint32_t)MIN(history->size - offset, MATCH_MAX);
    DeflateToken best = {0};
    if (left <= longest)
        return best;
    uint16_t place = previous[(uint16_t)offset];
    uint32_t distance = (uint16_t)(offset - place);
    if (distance > chained->farthest || distance >= offset - chained->floor)
        return best;
    const uint8_t *here = history_bytes(history, offset);
    const uint32_t enough = MIN(chained->level.enough, left);
    const uint32_t too_far = (uint32_t)MIN(offset - chained->floor, chained->farthest);
    uint32_t candidates = chained->level.candidates;
    if (chained->is_lazy && longest >= chained->level.strong)
        candidates /= 4;
    const uint8_t *edge = here + longest - 1;
    do {
        /* Most candidates differ just where they would have to do better. */
        if (load_pair(edge - distance) == load_pair(edge)) {
            const uint32_t length = (uint32_t)bytes_common_prefix(here - distance, here, left);
            if (length > longest) {
                best = (DeflateToken){(uint16_t)distance, (uint16_t)length};
                if (length >= enough)
                    break;
                longest = length;
                edge = here + longest - 1;
            }
        }
        place = previous[place];
        distance = (uint16_t)(offset - place);
    } while (distance < too_far && --candidates > 0);
    return best;
}

static DeflateToken search_lazily(const Chained *chained, uint64_t offset, uint32_t rival)
{
    if (rival >= chained->level.final)
        return (DeflateToken){0};
    const DeflateToken match = search(chained, offset, MAX(rival, MATCH_MIN - 1));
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
    if (history->entered < at + 2)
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
        token = search(chained, history->at, MATCH_MIN - 1);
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
