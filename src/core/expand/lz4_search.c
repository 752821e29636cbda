#include "core/expand/lz4_search.h"

#include "core/base/arithmetic.h"
#include "core/delta/bytes.h"

enum {
    HASH_BITS = 15,
    STRIDE_PATIENCE = 16, /* links in vain before the hunt for a rare chain lengthens its stride */
    NO_CANDIDATE = -1,
};

typedef struct {
    const uint8_t *bytes;
    const uint16_t *links;
    int32_t at, earliest;
    int32_t lowest; /* the farthest candidate in reach */
    int32_t room;   /* for a match from `at` */
    int32_t run;    /* of equal bytes from `at`; 0 until it is needed */
    int32_t lane;   /* the offset into a candidate of the chain that is followed */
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
static inline int32_t try_candidate(Hunt *hunt, int32_t candidate, bool probes_one)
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

/* The next candidate, given one `inside` a run of the byte that the sought bytes start with. */
static int32_t skip_run(Hunt *hunt, int32_t inside)
{
    const uint8_t *here = hunt->bytes + hunt->at, *there = hunt->bytes + inside;
    if (hunt->run == 0)
        hunt->run = 1 + common(here, here + 1, hunt->room - 1);
    const int32_t ahead = 1 + common(there, there + 1, hunt->at + hunt->room - inside - 1);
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

static inline int32_t first_candidate(const Hunt *hunt)
{
    const int32_t candidate = hunt->at - hunt->links[hunt->at];
    if (hunt->links[hunt->at] < LZ4_FARTHEST || candidate < 0)
        return candidate;
    return bytes_load32(hunt->bytes + candidate) == bytes_load32(hunt->bytes + hunt->at)
               ? candidate
               : NO_CANDIDATE;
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
    const uint32_t word = bytes_load32(hunt.bytes + at);
    const bool in_run = search->skips_runs && word == (word & 0xff) * UINT32_C(0x01010101);
    const bool probes_one = search->probes_one, takes_rarest = search->takes_rarest;
    int32_t candidate = first_candidate(&hunt);
    for (int32_t tries = search->tries; tries > 0 && candidate >= hunt.lowest; tries--) {
        const int32_t length = try_candidate(&hunt, candidate, probes_one);
        const int32_t leap = length == hunt.best.length && takes_rarest && candidate + length <= at
                                 ? take_rarest_lane(&hunt, candidate)
                                 : 1;
        if (leap > 1)
            candidate -= leap;
        else if (in_run && hunt.lane == 0 && hunt.links[candidate] == 1 &&
                 candidate > hunt.lowest && bytes_load32(hunt.bytes + candidate - 1) == word)
            candidate = skip_run(&hunt, candidate - 1);
        else
            candidate -= hunt.links[candidate + hunt.lane];
    }
    return hunt.best.length > to_beat ? hunt.best : (Lz4Match){0};
}
