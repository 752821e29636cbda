#include "core/expand/lz4_search.h"

#include "core/base/arithmetic.h"
#include "core/delta/bytes.h"

enum {
    HASH_BITS = 15,
    STRIDE_PATIENCE = 16, /* links in vain before the hunt for a rare chain lengthens its stride */
    SWEPT_RUN = 8,        /* a shorter run is quicker to try link by link */
    NO_CANDIDATE = -1,
};

typedef struct {
    const uint8_t *bytes;
    const uint16_t *links;
    int32_t at, earliest;
    int32_t lowest;     /* the farthest candidate in reach */
    int32_t room;       /* for a match from `at` */
    int32_t run;        /* of equal bytes from `at`; 0 until it is needed */
    int32_t run_behind; /* how many more of them lie between `earliest` and `at` */
    int32_t lane;       /* the offset into a candidate of the chain that is followed */
    Lz4Match best;
} Hunt;

void lz4_index_build(Lz4Index *index, const Buffer *plain)
{
    const int32_t size = (int32_t)plain->size;
    uint16_t *links = memory_zeroed(plain->size + 1, sizeof *links);
    int32_t *latest = memory_zeroed((size_t)1 << HASH_BITS, sizeof *latest);
    for (int32_t at = 0; at + LZ4_SHORTEST <= size; at++) {
        /* Positions are stored with a bias, so that an empty slot is out of reach. */
        int32_t *slot = &latest[lz4_hash(bytes_load32(plain->bytes + at), HASH_BITS)];
        links[at] = (uint16_t)MIN(at + LZ4_FARTHEST - *slot, LZ4_FARTHEST);
        *slot = at + LZ4_FARTHEST;
    }
    memory_free(latest);
    *index = (Lz4Index){.bytes = plain->bytes, .size = size, .links = links};
}

void lz4_index_free(Lz4Index *index)
{
    memory_free(index->links);
    index->links = NULL;
}

static inline int32_t common(const uint8_t *left, const uint8_t *right, int32_t most)
{
    return (int32_t)bytes_common_prefix(left, right, (size_t)most);
}

/* Keeps a candidate that beats the best. Returns its length, or 0 if it was screened out. */
static inline __attribute__((always_inline)) int32_t try_candidate(Hunt *hunt, int32_t candidate,
                                                                   bool probes_one)
{
    const uint8_t *here = hunt->bytes + hunt->at, *there = hunt->bytes + candidate;
    const int32_t slack = hunt->at - hunt->earliest, probe = hunt->best.length - slack;
    if (probes_one ? here[probe] != there[probe]
                   : memcmp(here + probe - 1, there + probe - 1, 2) != 0)
        return 0;
    if (bytes_load32(here) != bytes_load32(there))
        return 0;
    int32_t back = 0;
    while (back < MIN(slack, candidate) && here[-back - 1] == there[-back - 1])
        back++;
    const int32_t length = back + common(here, there, hunt->room);
    if (length > hunt->best.length)
        hunt->best = (Lz4Match){hunt->at - back, length, hunt->at - candidate};
    return length;
}

/* A longer match is on every chain through this one, so the longest link skips the most. */
static inline int32_t take_rarest_lane(Hunt *hunt, int32_t candidate)
{
    int32_t longest = 1, in_vain = 0;
    for (int32_t lane = 0; lane <= hunt->best.length - LZ4_SHORTEST;) {
        const int32_t stride = 1 + in_vain++ / STRIDE_PATIENCE;
        if (hunt->links[candidate + lane] > longest) {
            longest = hunt->links[candidate + lane];
            hunt->lane = lane;
            in_vain = 0;
        }
        lane += stride;
    }
    return longest;
}

/* How many bytes before `at`, down to `lowest`, equal the one there. */
static int32_t run_before(const uint8_t *bytes, int32_t at, int32_t lowest)
{
    const uint64_t word = bytes[at] * UINT64_C(0x0101010101010101);
    int32_t start = at;
    while (start - 8 >= lowest && bytes_load64(bytes + start - 8) == word)
        start -= 8;
    while (start > lowest && bytes[start - 1] == bytes[at])
        start--;
    return at - start;
}

static void measure_run(Hunt *hunt)
{
    const uint8_t *here = hunt->bytes + hunt->at;
    if (hunt->run > 0)
        return;
    hunt->run = 1 + common(here, here + 1, hunt->room - 1);
    hunt->run_behind = run_before(hunt->bytes, hunt->at, hunt->earliest);
}

static int32_t run_from(const Hunt *hunt, int32_t inside)
{
    const uint8_t *there = hunt->bytes + inside;
    return 1 + common(there, there + 1, hunt->at + hunt->room - inside - 1);
}

/* The next candidate, given one `inside` a run of the byte that the sought bytes start with. */
static int32_t skip_run(Hunt *hunt, int32_t inside)
{
    measure_run(hunt);
    const int32_t ahead = run_from(hunt, inside);
    const int32_t first = inside - run_before(hunt->bytes, inside, hunt->lowest);
    const int32_t whole = inside + ahead - first;
    if (whole >= hunt->run && ahead <= hunt->run)
        return inside + ahead - hunt->run; /* both runs end together, so the match may go on */
    if (hunt->earliest < hunt->at)
        return first;
    if (MIN(whole, hunt->run) > hunt->best.length)
        hunt->best = (Lz4Match){hunt->at, MIN(whole, hunt->run), hunt->at - first};
    return first - hunt->links[first];
}

/*
 * Has the effect of trying each candidate of a run, from `inside` down to no lower than `lowest`,
 * and returns the last. Only a candidate whose run starts or ends with the sought one can match
 * more than the shorter run, so the others are passed over once the best is that long.
 */
static int32_t sweep_run(Hunt *hunt, int32_t inside, int32_t lowest, bool probes_one)
{
    measure_run(hunt);
    const int32_t end = inside + run_from(hunt, inside);
    const int32_t start =
        inside - run_before(hunt->bytes, inside, MAX(lowest - hunt->run_behind - 1, 0));
    const int32_t last = MAX(start, lowest),
                  enough = MIN(end - start, hunt->run + hunt->run_behind);
    for (; inside >= last && hunt->best.length < enough; inside--)
        try_candidate(hunt, inside, probes_one);
    const int32_t same_end = end - hunt->run, same_start = start + hunt->run_behind;
    const int32_t aligned[] = {MAX(same_end, same_start), MIN(same_end, same_start)};
    for (size_t i = 0; i < COUNT_OF(aligned); i++)
        if (aligned[i] >= last && aligned[i] <= inside)
            try_candidate(hunt, aligned[i], probes_one);
    return last;
}

static inline int32_t first_candidate(const Hunt *hunt)
{
    const int32_t candidate = hunt->at - hunt->links[hunt->at];
    if (hunt->links[hunt->at] < LZ4_FARTHEST || candidate < 0)
        return candidate;
    return bytes_load32(hunt->bytes + candidate) == bytes_load32(hunt->bytes + hunt->at)
               ? candidate
               : NO_CANDIDATE;
}

static inline bool is_deep_in_run(const Hunt *hunt, int32_t candidate, uint32_t word)
{
    return candidate - SWEPT_RUN >= hunt->lowest &&
           bytes_load64(hunt->bytes + candidate - SWEPT_RUN) == ((uint64_t)word << 32 | word) &&
           bytes_load32(hunt->bytes + candidate) == word;
}

static inline bool is_in_run(const Hunt *hunt, int32_t candidate, uint32_t word)
{
    return hunt->lane == 0 && hunt->links[candidate] == 1 && candidate > hunt->lowest &&
           bytes_load32(hunt->bytes + candidate - 1) == word;
}

/* Inlined for each kind of search, so that the loop tests no more than it must. */
static inline __attribute__((always_inline)) void follow_chain(Hunt *hunt, Lz4Search search)
{
    const uint32_t word = bytes_load32(hunt->bytes + hunt->at);
    const bool starts_run = word == (word & 0xff) * UINT32_C(0x01010101);
    int32_t candidate = first_candidate(hunt);
    for (int32_t tries = search.tries; tries > 0 && candidate >= hunt->lowest; tries--) {
        const int32_t length = try_candidate(hunt, candidate, search.is_old);
        const int32_t leap =
            search.takes_rarest && length == hunt->best.length && candidate + length <= hunt->at
                ? take_rarest_lane(hunt, candidate)
                : 1;
        if (leap > 1) {
            candidate -= leap;
        } else if (starts_run && search.skips_runs && is_in_run(hunt, candidate, word)) {
            candidate = skip_run(hunt, candidate - 1);
        } else if (starts_run && !search.skips_runs && is_deep_in_run(hunt, candidate, word)) {
            const int32_t lowest = MAX(hunt->lowest, candidate - tries + 1);
            const int32_t last = sweep_run(hunt, candidate - 1, lowest, search.is_old);
            tries -= candidate - last;
            candidate = last - hunt->links[last];
        } else {
            candidate -= hunt->links[candidate + (search.takes_rarest ? hunt->lane : 0)];
        }
    }
}

Lz4Match lz4_search(const Lz4Index *index, const Lz4Search *search, int32_t at, int32_t earliest,
                    int32_t to_beat)
{
    Hunt hunt = {.bytes = index->bytes,
                 .links = index->links,
                 .at = at,
                 .earliest = earliest,
                 .lowest = MAX(at - LZ4_FARTHEST, 0),
                 .room = index->size - LZ4_FINAL_LITERALS - at,
                 .best = {.length = to_beat}};
    if (search->is_old)
        follow_chain(&hunt, (Lz4Search){.tries = search->tries, .is_old = true});
    else if (search->takes_rarest)
        follow_chain(&hunt,
                     (Lz4Search){.tries = search->tries, .skips_runs = true, .takes_rarest = true});
    else
        follow_chain(&hunt, (Lz4Search){.tries = search->tries, .skips_runs = search->skips_runs});
    return hunt.best.length > to_beat ? hunt.best : (Lz4Match){0};
}
