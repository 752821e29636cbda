#include "core/expand/lz4_parsers.h"

enum {
    LONGEST_STRETCH = 4095, /* a match that would reach further is taken as it is */
    SHORT_GAP = LZ4_SHORTEST - 1,
    MATCH_BYTES = 3, /* the token and the distance */
};

/* The cheapest known way to reach a position: by a match, or else after `literals` literals. */
typedef struct {
    int32_t price, literals, length, distance;
} Arrival;

/* Offsets count from `start`. Arrivals are known up to SHORT_GAP past `reach`. */
typedef struct {
    const Lz4Index *index;
    const Lz4Search *search;
    int32_t start, reach;
    Arrival *arrivals;
} Stretch;

static inline int32_t literals_price(int32_t count)
{
    return count + lz4_count_bytes(count);
}

static void offer_literals(Stretch *stretch, int32_t offset)
{
    Arrival *from = &stretch->arrivals[offset];
    const int32_t before = from->price - literals_price(from->literals);
    for (int32_t count = 1; count <= SHORT_GAP; count++) {
        const int32_t literals = from->literals + count, price = before + literals_price(literals);
        if (price < from[count].price)
            from[count] = (Arrival){.price = price, .literals = literals};
    }
}

/* Offers the match at each of its lengths. A tie goes to the later offer. */
static void offer_match(Stretch *stretch, int32_t offset, Lz4Match match)
{
    Arrival *from = &stretch->arrivals[offset];
    const int32_t literals = from->length > 0 ? 0 : from->literals;
    const int32_t before = from->length > 0    ? from->price
                           : offset > literals ? from[-literals].price
                                               : 0;
    const int32_t base = before + literals_price(literals) + MATCH_BYTES;
    const int32_t known = stretch->reach + SHORT_GAP - offset;
    for (int32_t length = LZ4_SHORTEST; length <= match.length; length++) {
        const int32_t price = base + lz4_count_bytes(length - LZ4_SHORTEST);
        if (length <= known && price > from[length].price)
            continue;
        from[length] = (Arrival){price, literals, length, match.distance};
        if (length == match.length && offset + length > stretch->reach)
            stretch->reach = offset + length;
    }
    Arrival *last = &stretch->arrivals[stretch->reach];
    for (int32_t count = 1; count <= SHORT_GAP; count++)
        last[count] = (Arrival){.price = last->price + count, .literals = count};
}

/* Appends the matches on the way to `offset`. */
static void emit_way(const Stretch *stretch, int32_t offset, Lz4Matches *matches)
{
    size_t low = matches->count;
    while (offset > 0) {
        const Arrival *arrival = &stretch->arrivals[offset];
        offset -= arrival->length > 0 ? arrival->length : 1;
        if (arrival->length > 0)
            array_push(matches,
                       (Lz4Match){stretch->start + offset, arrival->length, arrival->distance});
    }
    for (size_t high = matches->count; low + 1 < high; low++, high--) {
        const Lz4Match swapped = matches->items[low];
        matches->items[low] = matches->items[high - 1];
        matches->items[high - 1] = swapped;
    }
}

/* Parses from the match `first`, which follows `literals` literals. Returns where it ends. */
static int32_t parse_stretch(Stretch *stretch, Lz4Match first, int32_t literals,
                             Lz4Matches *matches)
{
    const int32_t last_offset = stretch->index->size - LZ4_FINAL_UNMATCHED - first.start;
    stretch->start = first.start;
    stretch->reach = 0;
    for (int32_t i = 0; i <= SHORT_GAP; i++)
        stretch->arrivals[i] =
            (Arrival){.price = literals_price(literals + i), .literals = literals + i};
    offer_match(stretch, 0, first);
    for (int32_t offset = 1; offset < stretch->reach && offset <= last_offset; offset++) {
        const Arrival *here = &stretch->arrivals[offset];
        if (here[1].price <= here->price && here[LZ4_SHORTEST].price < here->price + MATCH_BYTES)
            continue;
        const int32_t at = first.start + offset;
        const Lz4Match match = lz4_search(stretch->index, stretch->search, at, at, SHORT_GAP);
        if (match.length == 0)
            continue;
        if (offset + match.length > LONGEST_STRETCH) {
            emit_way(stretch, offset, matches);
            array_push(matches, match);
            return lz4_match_end(match);
        }
        offer_literals(stretch, offset);
        offer_match(stretch, offset, match);
    }
    emit_way(stretch, stretch->reach, matches);
    return first.start + stretch->reach;
}

bool lz4_parse_optimal(const Lz4Index *index, const Lz4Search *search, Lz4Matches *matches,
                       Work *work, Error *error)
{
    Stretch stretch = {.index = index, .search = search};
    stretch.arrivals = memory_zeroed(LONGEST_STRETCH + SHORT_GAP + 1, sizeof(Arrival));
    bool ok = true;
    for (int32_t at = 0; ok && at <= index->size - LZ4_FINAL_UNMATCHED;) {
        const Lz4Match match = lz4_search(index, search, at, at, SHORT_GAP);
        if (match.length == 0) {
            at++;
        } else if (match.length > LONGEST_STRETCH) {
            array_push(matches, match);
            at = lz4_match_end(match);
        } else {
            const int32_t matched_to =
                matches->count > 0 ? lz4_match_end(matches->items[matches->count - 1]) : 0;
            at = parse_stretch(&stretch, match, at - matched_to, matches);
            ok = work_advance(work, 0, 0, error);
        }
    }
    memory_free(stretch.arrivals);
    return ok;
}
