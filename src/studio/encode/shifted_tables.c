#include "studio/encode/shifted_tables.h"

#include "core/base/arithmetic.h"
#include "core/base/memory.h"
#include "core/delta/bytes.h"

enum {
    WORD_BYTES = 4,
    ROW_BYTES = 24, /* a multiple of the common sizes of a row */
    KEY_BYTES = ROW_BYTES + 16,
    SHORTEST_GAP = 96,
    LONGEST_GAP = 256 << 10, /* a longer one is searched in parts */
    SLACK_BYTES = 32 << 10,  /* how far from its neighbour's diagonal a table is looked for */
    GUIDE_BYTES = 512,       /* of a match whose diagonal is trusted */
    INDEX_BITS = 17,
    /* A word earns a point if it changed as one before it did. */
    MISS_COST = 2,
    BREAK_LOSS = 12,
    LEAST_VALUE = 16,
};

typedef struct {
    Source *base;
    const uint8_t *target;
    Matches found;
    uint64_t budget; /* bytes that may still be indexed or compared */
    uint64_t start;  /* of `window` in the base */
    Buffer window;
    uint32_t *places; /* by key: a place in `window`, plus 1 */
} Search;

/* Zero if the rows are the same, which tells nothing. */
static uint32_t key_of(const uint8_t *bytes)
{
    uint64_t key = 0;
    for (unsigned at = 0; at < KEY_BYTES - ROW_BYTES; at += WORD_BYTES)
        key = (key + (bytes_load32(bytes + at + ROW_BYTES) - bytes_load32(bytes + at))) *
              GOLDEN_RATIO;
    return (uint32_t)(key >> (64 - INDEX_BITS));
}

static bool looks_like_table(const uint8_t *bytes, uint32_t size)
{
    return bytes_count_equal(bytes, bytes + ROW_BYTES, size - ROW_BYTES) * 4 > size;
}

/* Indexes the base around `size` bytes at `place`, unless that is done already. */
static bool load_window(Search *search, uint64_t place, uint32_t size, Error *error)
{
    const uint64_t base_size = search->base->size;
    place = MIN(place, base_size);
    if (search->start <= place - MIN(place, SLACK_BYTES) &&
        MIN(place + size + SLACK_BYTES, base_size) <= search->start + search->window.size)
        return true;
    search->start = place - MIN(place, SLACK_BYTES);
    const size_t length = (size_t)MIN(base_size - search->start, size + 3 * (uint64_t)SLACK_BYTES);
    search->budget -= MIN(search->budget, length);
    buffer_truncate(&search->window, 0);
    if (!source_append(search->base, search->start, length, &search->window, error))
        return false;
    memset(search->places, 0, sizeof(uint32_t) << INDEX_BITS);
    for (uint32_t at = 0; at + KEY_BYTES <= length; at++)
        search->places[key_of(search->window.bytes + at)] = at + 1;
    search->places[0] = 0;
    return true;
}

typedef struct {
    uint32_t bytes;
    int value;
} Reach;

/* Walks over at most `room` bytes, in steps of a word either way. */
static Reach extend(Search *search, const uint8_t *old, const uint8_t *new, int step, uint32_t room)
{
    uint32_t changes[ROW_BYTES / WORD_BYTES] = {0};
    Reach best = {0};
    int value = 0;
    for (uint32_t word = 0; word < room / WORD_BYTES && best.value - value <= BREAK_LOSS; word++) {
        const ptrdiff_t at = (ptrdiff_t)word * step - (step < 0 ? WORD_BYTES : 0);
        const uint32_t change = bytes_load32(new + at) - bytes_load32(old + at);
        bool seen = false;
        for (size_t i = 0; i < COUNT_OF(changes); i++)
            seen |= changes[i] == change;
        changes[word % COUNT_OF(changes)] = change;
        value += seen ? 1 : -MISS_COST;
        if (value > best.value)
            best = (Reach){(word + 1) * WORD_BYTES, value};
        search->budget -= search->budget > 0;
    }
    return best;
}

static void search_gap(Search *search, uint32_t start, uint32_t end)
{
    for (uint32_t at = start; at + KEY_BYTES <= end && search->budget > 0; at++) {
        const uint8_t *new = search->target + at;
        const uint32_t key = key_of(new), found = search->places[key];
        if (found == 0)
            continue;
        const uint32_t place = found - 1;
        const uint8_t *old = search->window.bytes + place;
        if (bytes_load32(old + ROW_BYTES) - bytes_load32(old) !=
            bytes_load32(new + ROW_BYTES) - bytes_load32(new))
            continue;
        const Reach ahead = extend(search, old, new, WORD_BYTES,
                                   MIN(end - at, (uint32_t)search->window.size - place));
        const Reach back = extend(search, old, new, -WORD_BYTES, MIN(at - start, place));
        if (ahead.bytes == 0 || ahead.value + back.value < LEAST_VALUE)
            continue;
        array_push(&search->found, (Match){.base = search->start + place - back.bytes,
                                           .target = at - back.bytes,
                                           .size = back.bytes + ahead.bytes});
        start = at + ahead.bytes;
        at = start - 1;
    }
}

/* `guide` is the last long match before the gap. */
static bool fill_gap(Search *search, const Match *guide, uint32_t start, uint32_t end, Error *error)
{
    for (uint32_t size; end - start >= SHORTEST_GAP && search->budget > 0; start += size) {
        size = MIN(end - start, LONGEST_GAP);
        if (!looks_like_table(search->target + start, size))
            continue;
        if (!load_window(search, guide->base + (start - guide->target), size, error))
            return false;
        search->budget -= MIN(search->budget, size);
        search_gap(search, start, start + size);
    }
    return true;
}

bool shifted_tables_match(Source *base, const Buffer *chunk, Matches *matches, Error *error)
{
    Search search = {.base = base,
                     .target = chunk->bytes,
                     .budget = chunk->size / 4 + MIB(1),
                     .places = memory_zeroed((size_t)1 << INDEX_BITS, sizeof(uint32_t))};
    const Match *guide = NULL;
    bool ok = true;
    for (size_t i = 0; ok && i < matches->count; i++) {
        const Match *match = &matches->items[i];
        const uint32_t end = i + 1 < matches->count ? match[1].target : (uint32_t)chunk->size;
        array_push(&search.found, *match);
        if (match->size >= GUIDE_BYTES && !match_is_repeat(match, base->size))
            guide = match;
        ok = !guide || fill_gap(&search, guide, match->target + match->size, end, error);
    }
    array_free(matches);
    *matches = search.found;
    buffer_free(&search.window);
    memory_free(search.places);
    return ok;
}
