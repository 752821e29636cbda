/*
 * Everything here is in offsets of the content. Zip and gzip work in a buffer of two pages, which
 * shows in their output in three ways, each stated as a rule: see `floor`, `blind_from` and
 * append_tail.
 */
#include "core/io/matcher.h"

#include <string.h>

#include "core/base/arithmetic.h"
#include "core/base/memory.h"

enum {
    PAGE = 1 << 15,
    TWO_PAGES = 2 * PAGE,
    VIEW_BYTES = 6 * PAGE,
    BUCKETS = 1 << 15,
    FARTHEST = PAGE - MATCHER_MARGIN,
};

const MatchLevel match_levels[] = {
    [1] = {.candidates = 4, .enough = 8, .indexed = 4},
    [2] = {.candidates = 8, .enough = 16, .indexed = 5},
    [3] = {.candidates = 32, .enough = 32, .indexed = 6},
    [4] = {.candidates = 16, .enough = 16, .final = 4, .strong = 4},
    [5] = {.candidates = 32, .enough = 32, .final = 16, .strong = 8},
    [6] = {.candidates = 128, .enough = 128, .final = 16, .strong = 8},
    [7] = {.candidates = 256, .enough = 128, .final = 32, .strong = 8},
    [8] = {.candidates = 1024, .enough = 258, .final = 128, .strong = 32},
    [9] = {.candidates = 4096, .enough = 258, .final = 258, .strong = 32},
};

struct Matcher {
    Source *content;
    uint64_t size;
    MatchLevel level;
    bool is_greedy, is_gzip;

    uint64_t next;      /* where the next choice starts */
    DeflateToken ahead; /* the match there, or zeros, if `knows_ahead` */
    bool knows_ahead;

    uint64_t floor;      /* no match starts at or before it, and no stored block before it */
    uint64_t review_at;  /* the first offset at which `floor` may rise */
    uint64_t blind_from; /* from here on, nothing is matched */

    uint8_t *view; /* the content from `view_start` to `view_stop`; after its end, the tail */
    uint64_t view_start, view_stop;

    /* Earlier places by their first three bytes, as the low bits of their offsets. */
    uint16_t latest[BUCKETS];
    uint16_t previous[PAGE]; /* in the same bucket, or else a page back: too far to be tried */
    uint64_t aged_at;
};

static const uint8_t *bytes_at(const Matcher *matcher, uint64_t offset)
{
    return matcher->view + (offset - matcher->view_start);
}

/*
 * The floor rises by a page when two pages above it are all but used. If the content ends inside
 * them, Zip raises it one byte sooner, and gzip decides once, on coming within the margin of the
 * end.
 */
static void plan_review(Matcher *matcher)
{
    const uint64_t top = matcher->floor + TWO_PAGES;
    if (matcher->size >= top)
        matcher->review_at = top - MATCHER_MARGIN + 1;
    else if (matcher->is_gzip)
        matcher->review_at = matcher->size - MIN(matcher->size, MATCHER_MARGIN - 1);
    else
        matcher->review_at = top - MATCHER_MARGIN;
}

static void review_floor(Matcher *matcher, uint64_t offset)
{
    while (offset >= matcher->review_at) {
        const uint64_t due = matcher->floor + TWO_PAGES - MATCHER_MARGIN;
        if (offset >= due) {
            matcher->floor += PAGE;
            plan_review(matcher);
        } else {
            matcher->blind_from = MIN(due + 1, matcher->size);
            matcher->review_at = UINT64_MAX;
        }
    }
}

/*
 * gzip compares candidates past the content's end, as if two zeros followed, and then the bytes of
 * a page earlier; within the first two pages, more zeros.
 */
static void append_tail(Matcher *matcher)
{
    uint8_t *tail = matcher->view + (matcher->size - matcher->view_start);
    for (uint32_t i = 0; i < MATCHER_MARGIN; i++) {
        const uint64_t offset = matcher->size + i;
        tail[i] = i >= 2 && offset >= TWO_PAGES ? *bytes_at(matcher, offset - PAGE) : 0;
    }
}

/* Keeps two pages before `next`, and reads on. */
static bool advance_view(Matcher *matcher, Error *error)
{
    const uint64_t start = matcher->next - MIN(matcher->next, TWO_PAGES);
    const size_t kept = (size_t)(matcher->view_stop - start);
    const size_t fresh = (size_t)MIN(matcher->size - matcher->view_stop, VIEW_BYTES - kept);
    memmove(matcher->view, bytes_at(matcher, start), kept);
    matcher->view_start = start;
    if (!source_read(matcher->content, matcher->view_stop, matcher->view + kept, fresh, error))
        return false;
    matcher->view_stop += fresh;
    if (matcher->view_stop == matcher->size) {
        append_tail(matcher);
        matcher->view_stop = UINT64_MAX;
    }
    return true;
}

/* Once a page, moves what is too far to just too far, before its low bits can look near again. */
static void age_buckets(Matcher *matcher)
{
    const uint16_t now = (uint16_t)matcher->next;
    for (size_t i = 0; i < BUCKETS; i++) {
        const uint16_t distance = (uint16_t)(now - matcher->latest[i]);
        matcher->latest[i] = (uint16_t)(now - MIN(distance, FARTHEST + 1));
    }
    matcher->aged_at = matcher->next;
}

/* Makes `offset` a candidate. Returns how far back the last in its bucket is, at most a page. */
static inline uint32_t enter(Matcher *matcher, uint64_t offset)
{
    const uint8_t *bytes = bytes_at(matcher, offset);
    uint16_t *latest =
        &matcher->latest[(unsigned)(bytes[0] << 10 ^ bytes[1] << 5 ^ bytes[2]) % BUCKETS];
    const uint32_t distance = MIN((uint16_t)(offset - *latest), PAGE);
    matcher->previous[offset % PAGE] = (uint16_t)(offset - distance);
    *latest = (uint16_t)offset;
    return distance;
}

/* The first byte is the lowest. Compilers make one load of this. */
static inline uint64_t load_word(const uint8_t *bytes)
{
    return bytes[0] | (uint64_t)bytes[1] << 8 | (uint64_t)bytes[2] << 16 |
           (uint64_t)bytes[3] << 24 | (uint64_t)bytes[4] << 32 | (uint64_t)bytes[5] << 40 |
           (uint64_t)bytes[6] << 48 | (uint64_t)bytes[7] << 56;
}

static uint32_t common_length(const uint8_t *left, const uint8_t *right)
{
    uint32_t length = 0;
    for (; length + 8 <= MATCH_MAX; length += 8) {
        const uint64_t difference = load_word(left + length) ^ load_word(right + length);
        if (difference != 0)
            return length + (uint32_t)__builtin_ctzll(difference) / 8;
    }
    while (length < MATCH_MAX && left[length] == right[length])
        length++;
    return length;
}

/*
 * The nearest of the longest matches among the candidates from `distance` back, or zeros if none is
 * longer than `rival`. Only the first candidate may be as far as FARTHEST.
 */
static DeflateToken search(const Matcher *matcher, uint64_t offset, uint32_t distance,
                           uint32_t rival)
{
    const MatchLevel *level = &matcher->level;
    const uint8_t *here = bytes_at(matcher, offset);
    const uint32_t left = (uint32_t)MIN(matcher->size - offset, MATCH_MAX);
    const uint32_t enough = matcher->is_gzip ? level->enough : MIN(level->enough, left);
    const uint32_t too_far = (uint32_t)MIN(offset - matcher->floor, FARTHEST);
    uint32_t candidates = level->candidates;
    if (!matcher->is_greedy && rival >= level->strong)
        candidates /= 4;
    uint32_t longest = rival, nearest = 0;
    for (uint16_t place = (uint16_t)(offset - distance);;) {
        const uint8_t *there = here - distance;
        /* Most candidates differ just where they would have to do better. */
        if (memcmp(there + longest - 1, here + longest - 1, 2) == 0) {
            const uint32_t length = common_length(there, here);
            if (length > longest) {
                longest = length;
                nearest = distance;
                if (length >= enough)
                    break;
            }
        }
        place = matcher->previous[place % PAGE];
        distance = (uint16_t)(offset - place);
        if (distance >= too_far || --candidates == 0)
            break;
    }
    longest = MIN(longest, left);
    return longest > rival ? (DeflateToken){(uint16_t)nearest, (uint16_t)longest}
                           : (DeflateToken){0};
}

/* Moves to `offset`, and gives its match if that is longer than `rival`, which may be 0. */
static inline DeflateToken visit(Matcher *matcher, uint64_t offset, uint32_t rival)
{
    const DeflateToken none = {0};
    if (offset >= matcher->review_at)
        review_floor(matcher, offset);
    const uint32_t distance = enter(matcher, offset);
    if (distance > FARTHEST || distance >= offset - matcher->floor ||
        offset >= matcher->blind_from || (rival > 0 && rival >= matcher->level.final))
        return none;
    const DeflateToken match = search(matcher, offset, distance, MAX(rival, MATCH_MIN - 1));
    const bool is_poor =
        !matcher->is_greedy && match.value == MATCH_MIN && match.distance > FARTHEST_OF_THREE_BYTES;
    return is_poor ? none : match;
}

bool matcher_next(Matcher *matcher, MatchChoice *choice, Error *error)
{
    const uint64_t start = matcher->next;
    if (start + MATCHER_MARGIN >= matcher->view_stop && !advance_view(matcher, error))
        return false;
    if (start - matcher->aged_at >= PAGE)
        age_buckets(matcher);
    DeflateToken match = matcher->knows_ahead ? matcher->ahead : visit(matcher, start, 0);
    uint64_t made_at = start;
    if (start == matcher->size) {
        *choice = (MatchChoice){.start = start, .made_at = made_at};
        return true;
    }
    if (!matcher->is_greedy) {
        /* A match gives way to a longer one at the next byte. */
        matcher->ahead = visit(matcher, ++made_at, match.value);
        if (matcher->ahead.value > 0)
            match = (DeflateToken){0};
        matcher->knows_ahead = match.value == 0;
    }
    const uint32_t size = MAX(match.value, 1U);
    if (!matcher->is_greedy || size <= matcher->level.indexed)
        for (uint64_t offset = made_at + 1; offset < start + size; offset++)
            enter(matcher, offset);
    if (match.value == 0)
        match.value = *bytes_at(matcher, start);
    *choice = (MatchChoice){.token = match, .size = size, .start = start, .made_at = made_at};
    matcher->next = start + size;
    return true;
}

const uint8_t *matcher_recall(const Matcher *matcher, uint64_t offset)
{
    return offset >= matcher->floor ? bytes_at(matcher, offset) : NULL;
}

Matcher *matcher_new(Source *content, DeflateSettings settings)
{
    Matcher *matcher = memory_zeroed(1, sizeof *matcher);
    matcher->content = content;
    matcher->size = content->size;
    matcher->level = match_levels[settings.level];
    matcher->is_greedy = settings.level <= LAST_GREEDY_LEVEL;
    matcher->is_gzip = settings.flavour == FLAVOUR_GZIP;
    matcher->blind_from = content->size;
    matcher->view = memory_resize(NULL, (size_t)MIN(content->size, VIEW_BYTES) + MATCHER_MARGIN, 1);
    plan_review(matcher);
    return matcher;
}

void matcher_free(Matcher *matcher)
{
    if (matcher)
        memory_free(matcher->view);
    memory_free(matcher);
}
