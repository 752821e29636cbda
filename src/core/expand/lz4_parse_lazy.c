#include "core/expand/lz4_parsers.h"

#include "core/base/arithmetic.h"

enum {
    TOKEN_LENGTH = LZ4_SHORTEST + LZ4_NIBBLE_MOST - 1, /* the longest that takes no further byte */
    WORTHWHILE_GAP = LZ4_SHORTEST - 1,
};

/* The matches that are held back, in order. Without `second`, that is sought next. */
typedef struct {
    const Lz4Index *index;
    const Lz4Search *search;
    int32_t last_start;
    Lz4Matches *matches;
    Lz4Match first, second;
    Lz4Match fallback; /* what `first` displaced */
    int32_t emitted_to;
} Held;

static Lz4Match find_overlapping(const Held *held, Lz4Match match, int32_t overlap)
{
    const int32_t end = lz4_match_end(match);
    return end > held->last_start
               ? (Lz4Match){0}
               : lz4_search(held->index, held->search, end - overlap, match.start, match.length);
}

static Lz4Match starting_from(Lz4Match match, int32_t start)
{
    const int32_t cut = MAX(start - match.start, 0);
    return (Lz4Match){match.start + cut, match.length - cut, match.distance};
}

/* Lets the first match keep as much of the overlap as its token holds. */
static void share_overlap(Held *held)
{
    const int32_t wish = held->first.start + MIN(held->first.length, TOKEN_LENGTH);
    held->second =
        starting_from(held->second, MIN(wish, lz4_match_end(held->second) - LZ4_SHORTEST));
}

/* Emits as much of the first match as lies before the second, and puts `next` in its place. */
static void emit_first(Held *held, Lz4Match next)
{
    Lz4Match match = held->first;
    if (held->second.length > 0)
        match.length = MIN(match.length, held->second.start - match.start);
    if (match.length >= LZ4_SHORTEST)
        array_push(held->matches, match);
    held->emitted_to = lz4_match_end(match);
    held->first = next;
    held->second = (Lz4Match){0};
}

static void seek_second(Held *held)
{
    const Lz4Match second = find_overlapping(held, held->first, 2);
    if (second.length == 0) {
        emit_first(held, second);
        return;
    }
    if (held->fallback.start < held->first.start &&
        second.start < held->first.start + held->fallback.length)
        held->first = held->fallback;
    if (second.start - held->first.start < WORTHWHILE_GAP)
        held->first = second;
    else
        held->second = second;
}

static void seek_third(Held *held)
{
    share_overlap(held);
    const Lz4Match none = {0}, third = find_overlapping(held, held->second, 3);
    const int32_t first_end = lz4_match_end(held->first);
    if (third.length == 0) {
        emit_first(held, held->second);
        emit_first(held, none);
    } else if (third.start >= first_end + WORTHWHILE_GAP) {
        emit_first(held, held->second);
        held->second = third;
    } else if (third.start >= first_end) {
        const Lz4Match rest = starting_from(held->second, first_end);
        held->fallback = rest.length < LZ4_SHORTEST ? third : rest;
        held->second = none;
        emit_first(held, third);
    } else {
        held->second = third;
    }
}

bool lz4_parse_lazy(const Lz4Index *index, const Lz4Search *search, Lz4Matches *matches, Work *work,
                    Error *error)
{
    Held held = {.index = index,
                 .search = search,
                 .last_start = index->size - LZ4_FINAL_UNMATCHED - search->is_old,
                 .matches = matches};
    for (int32_t at = 0; at <= held.last_start;) {
        held.first = held.fallback = lz4_search(index, search, at, at, LZ4_SHORTEST - 1);
        if (held.first.length == 0) {
            at++;
            continue;
        }
        while (held.first.length > 0) {
            if (held.second.length > 0)
                seek_third(&held);
            else
                seek_second(&held);
            if (!work_advance(work, 0, 0, error))
                return false;
        }
        at = held.emitted_to;
    }
    return true;
}
