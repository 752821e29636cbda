/*
 * Pairs by content. Only a feature that one delete and one add have, and no other file, speaks for
 * them. So boilerplate counts for nothing, and no file is compared with more than one other.
 */
#include "core/base/arithmetic.h"
#include "studio/pair/candidates.h"
#include "studio/pair/mix.h"

#define CROWDED (NO_CANDIDATE - 1)

enum {
    LEAST_VOTES = 3,
    MARGIN = 2, /* the best has at least so many times the votes of the next */
    /* Of the features that are not boilerplate, and of all. Related names need fewer. */
    LEAST_PERCENT = 50,
    LEAST_PERCENT_IF_RELATED = 20,
    LEAST_IN_SERIES = 3,
    LARGEST_SIZE_RATIO = 2 /* of files that were not read to their ends */
};

typedef struct {
    uint64_t key;
    uint32_t holder[SIDE_COUNT]; /* a candidate, NO_CANDIDATE or CROWDED */
} Slot;

typedef struct {
    const Plan *plan;
    Pairing *pairing;
    bool by_shape; /* files are seen only beside those whose names have their shape */
    Slot *slots;
    size_t slot_count;
    uint32_t *favourites; /* by candidate */
    uint32_t *votes;      /* by candidate; zero between uses */
} Round;

typedef struct {
    size_t shared, all;
} Overlap;

/* Favourites of each other that have one number, as "map3" and "level3" do. */
typedef struct {
    uint64_t renaming; /* a hash of the rest of both names */
    uint32_t added;
} Renamed;

static bool takes_part(const Round *round, const Candidate *candidate)
{
    return !round->by_shape || candidate->shape.is_variable;
}

static Slot *slot_of(const Round *round, const Candidate *candidate, uint64_t feature)
{
    const uint64_t key = mix(round->by_shape ? candidate->shape.loose : 0, feature) | 1;
    size_t place = (size_t)((key >> 32) * round->slot_count >> 32);
    while (round->slots[place].key != 0 && round->slots[place].key != key)
        place = place + 1 < round->slot_count ? place + 1 : 0;
    if (round->slots[place].key == 0)
        round->slots[place] = (Slot){key, {NO_CANDIDATE, NO_CANDIDATE}};
    return &round->slots[place];
}

static bool is_boilerplate(const Slot *slot)
{
    return slot->holder[SIDE_OLD] == CROWDED || slot->holder[SIDE_NEW] == CROWDED;
}

static void index_features(const Round *round, uint32_t place)
{
    const Candidate *candidate = &round->pairing->candidates.items[place];
    for (size_t i = 0; i < candidate->sketch.features.count; i++) {
        Slot *slot = slot_of(round, candidate, candidate->sketch.features.items[i]);
        uint32_t *holder = &slot->holder[candidate->side];
        *holder = *holder == NO_CANDIDATE && !candidate->is_bystander ? place : CROWDED;
    }
}

static void choose_favourite(const Round *round, uint32_t place)
{
    const Candidate *candidate = &round->pairing->candidates.items[place];
    ARRAY(uint32_t) others = {0};
    for (size_t i = 0; i < candidate->sketch.features.count; i++) {
        const Slot *slot = slot_of(round, candidate, candidate->sketch.features.items[i]);
        const uint32_t other = slot->holder[candidate->side == SIDE_OLD ? SIDE_NEW : SIDE_OLD];
        if (!is_boilerplate(slot) && other != NO_CANDIDATE && round->votes[other]++ == 0)
            array_push(&others, other);
    }
    uint32_t favourite = NO_CANDIDATE, best = 0, next = 0;
    for (size_t i = 0; i < others.count; i++) {
        const uint32_t votes = round->votes[others.items[i]];
        round->votes[others.items[i]] = 0;
        next = MAX(next, MIN(best, votes));
        favourite = votes > best ? others.items[i] : favourite;
        best = MAX(best, votes);
    }
    round->favourites[place] =
        best >= LEAST_VOTES && best >= MARGIN * next ? favourite : NO_CANDIDATE;
    array_free(&others);
}

/* Counts the features of `one` that the other's sketch would have, if its file had them. */
static void add_overlap(const Round *round, const Candidate *one, const Candidate *other,
                        Overlap *whole, Overlap *own)
{
    const uint64_t *others = other->sketch.features.items;
    size_t at = 0;
    for (size_t i = 0; i < one->sketch.features.count; i++) {
        const uint64_t feature = one->sketch.features.items[i];
        if (feature > other->sketch.limit)
            break;
        while (at < other->sketch.features.count && others[at] < feature)
            at++;
        const bool is_shared = at < other->sketch.features.count && others[at] == feature;
        const bool is_own = !is_boilerplate(slot_of(round, one, feature));
        whole->all++;
        whole->shared += is_shared;
        own->all += is_own;
        own->shared += is_own && is_shared;
    }
}

static bool are_alike(const Round *round, const Candidate *one, const Candidate *other,
                      bool are_related)
{
    const uint64_t size = plan_node(round->plan, one->entry, one->side)->size;
    const uint64_t other_size = plan_node(round->plan, other->entry, other->side)->size;
    if (MAX(size, other_size) > SKETCH_READ_BYTES &&
        MAX(size, other_size) / LARGEST_SIZE_RATIO > MIN(size, other_size))
        return false;
    const size_t least = are_related ? LEAST_PERCENT_IF_RELATED : LEAST_PERCENT;
    Overlap whole = {0}, own = {0};
    add_overlap(round, one, other, &whole, &own);
    add_overlap(round, other, one, &whole, &own);
    return 100 * whole.shared >= least * whole.all && 100 * own.shared >= least * own.all;
}

/* The delete that an add favours and is favoured by, or NULL. */
static const Candidate *mutual_favourite(const Round *round, uint32_t added)
{
    const Candidate *candidates = round->pairing->candidates.items;
    const uint32_t other = round->favourites[added];
    return candidates[added].side == SIDE_NEW && other != NO_CANDIDATE &&
                   round->favourites[other] == added
               ? &candidates[other]
               : NULL;
}

static void match_if_alike(const Round *round, uint32_t added, bool are_related)
{
    Candidate *candidates = round->pairing->candidates.items;
    const uint32_t other = round->favourites[added];
    if (candidates[added].match != NO_CANDIDATE || candidates[other].match != NO_CANDIDATE ||
        !are_alike(round, &candidates[added], &candidates[other], are_related))
        return;
    candidates[added].match = other;
    candidates[other].match = added;
}

static void match_favourites(const Round *round, uint32_t place)
{
    const NameShape *shape = &round->pairing->candidates.items[place].shape;
    const Candidate *other = mutual_favourite(round, place);
    if (other)
        match_if_alike(round, place, shape->is_variable && shape->loose == other->shape.loose);
}

static int order_renamed(const void *left, const void *right)
{
    return ORDER_OF(((const Renamed *)left)->renaming, ((const Renamed *)right)->renaming);
}

/* Where content and numbers agree time after time, a whole series was renamed. */
static void match_series(const Round *round)
{
    ARRAY(Renamed) renamed = {0};
    for (uint32_t i = 0; i < round->pairing->candidates.count; i++) {
        const NameShape *shape = &round->pairing->candidates.items[i].shape;
        const Candidate *other = mutual_favourite(round, i);
        if (other && other->shape.number == shape->number)
            array_push(&renamed, (Renamed){mix(other->shape.series, shape->series), i});
    }
    array_sort(&renamed, order_renamed);
    for (size_t first = 0, end = 0; first < renamed.count; first = end) {
        while (end < renamed.count && renamed.items[end].renaming == renamed.items[first].renaming)
            end++;
        for (size_t i = first; end - first >= LEAST_IN_SERIES && i < end; i++)
            match_if_alike(round, renamed.items[i].added, true);
    }
    array_free(&renamed);
}

static bool play(Round round, Work *work, Error *error)
{
    static void (*const steps[])(const Round *, uint32_t) = {index_features, choose_favourite,
                                                             match_favourites};
    const Candidate *candidates = round.pairing->candidates.items;
    const size_t count = round.pairing->candidates.count;
    size_t features = 0;
    for (size_t i = 0; i < count; i++)
        features += takes_part(&round, &candidates[i]) ? candidates[i].sketch.features.count : 0;
    round.slot_count = features + features / 2 + 1;
    round.slots = memory_zeroed(round.slot_count, sizeof *round.slots);
    round.favourites = memory_zeroed(count, sizeof *round.favourites);
    round.votes = memory_zeroed(count, sizeof *round.votes);
    bool ok = true;
    for (size_t step = 0; step < COUNT_OF(steps); step++)
        for (uint32_t i = 0; ok && i < count; i++) {
            if (takes_part(&round, &candidates[i]))
                steps[step](&round, i);
            ok = work_advance(work, 0, 0, error);
        }
    if (ok && !round.by_shape)
        match_series(&round);
    free(round.slots);
    free(round.favourites);
    free(round.votes);
    return ok;
}

/* The second round is for a build that has near copies of its files in several folders. */
bool pairing_match_sketches(Pairing *pairing, const Plan *plan, Work *work, Error *error)
{
    return play((Round){.plan = plan, .pairing = pairing}, work, error) &&
           play((Round){.plan = plan, .pairing = pairing, .by_shape = true}, work, error);
}
