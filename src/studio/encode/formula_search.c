/* Every formula is tried on a sample of the rows, in memory, and the best few on all of them. */
#include "studio/encode/formula_search.h"

#include <string.h>

#include "core/base/arithmetic.h"

enum {
    REACH = 64, /* how far from its origin a field may start */
    SURROUNDINGS_BYTES = 2 * REACH + FORMULA_MOST_FIELDS * FORMULA_WIDEST_FIELD,
    SAMPLE_ROWS = 64,
    FEWEST_ROWS = 6, /* with fewer, a field is more likely to fit by chance than to save bytes */
    FINALISTS = 16,
    NEW_FORMULA_BYTES = 3,
    GOOD_ENOUGH_BYTES = 6,
    GOOD_ENOUGH_ROWS_PER_BYTE = 32,
};

typedef struct {
    const Example *example;
    uint8_t around[ORIGINS][SURROUNDINGS_BYTES];
} Sample;

typedef struct {
    Sample samples[SAMPLE_ROWS];
    size_t sample_count;
    Formula finalists[FINALISTS];
    size_t finalist_count, fewest_misses;
} Search;

static size_t correction_bytes(uint64_t correction)
{
    size_t bytes = 0;
    for (uint64_t left = ((int64_t)correction < 0 ? -correction : correction) * 2; left; left >>= 7)
        bytes++;
    return bytes;
}

static bool measure(Guesser guesser, const Example *examples, size_t count, const Formula *formula,
                    size_t *cost, Error *error)
{
    *cost = 0;
    for (const Example *example = examples; example < examples + count; example++) {
        uint64_t guess = 0;
        memcpy(guesser.origins, example->origins, sizeof guesser.origins);
        if (!guesser_apply(&guesser, formula, &guess, error))
            return false;
        *cost += correction_bytes(example->value - guess) + (example->value != guess);
    }
    return true;
}

static bool load_sample(const Guesser *guesser, Sample *sample, Error *error)
{
    for (size_t origin = 0; origin < ORIGINS; origin++) {
        Source *file = guesser->windows[origin];
        const uint64_t at = sample->example->origins[origin], before = MIN(at, REACH);
        if (at <= file->size &&
            !source_read(file, at - before, sample->around[origin] + REACH - before,
                         before + MIN(file->size - at, SURROUNDINGS_BYTES - REACH), error))
            return false;
    }
    return true;
}

/* The constant with which the formula would be right. */
static uint64_t constant_for(const Formula *formula, const Sample *sample)
{
    const Fields fields = formula->fields;
    return sample->example->value - sample->example->origins[formula->origin] -
           fields_sum(fields, sample->around[fields.origin] + REACH + fields.distance);
}

/* A constant that suits most rows is nearly always that of two among three. */
static bool find_constant(const Search *search, Formula *formula)
{
    const size_t last = search->sample_count - 1;
    const uint64_t first = constant_for(formula, &search->samples[last / 4]),
                   second = constant_for(formula, &search->samples[last / 2]),
                   third = constant_for(formula, &search->samples[last]);
    formula->constant = first == second ? first : third;
    return first == second || first == third || second == third;
}

static void try_formula(Search *search, Formula formula)
{
    if (!find_constant(search, &formula))
        return;
    size_t misses = 0;
    for (size_t i = 0; i < search->sample_count && misses <= search->fewest_misses; i++)
        misses += constant_for(&formula, &search->samples[i]) != formula.constant;
    if (misses < search->fewest_misses) {
        search->fewest_misses = misses;
        search->finalist_count = 0;
    }
    if (misses == search->fewest_misses && search->finalist_count < FINALISTS)
        search->finalists[search->finalist_count++] = formula;
}

static void try_fields(Search *search, Fields fields)
{
    for (unsigned origin = 0; origin < ORIGINS; origin++)
        try_formula(search, (Formula){.fields = fields, .origin = (uint8_t)origin});
}

static void try_all(Search *search)
{
    static const Fields shapes[] = {{.width = 4, .count = 1}, {.width = 2, .count = 2},
                                    {.width = 2, .count = 3}, {.width = 8, .count = 1},
                                    {.width = 2, .count = 1}, {.width = 1, .count = 1}};
    try_fields(search, (Fields){0});
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        Fields fields = shapes[i];
        for (fields.origin = 0; fields.origin < ROW_PLACES; fields.origin++)
            for (fields.distance = -REACH; fields.distance < REACH; fields.distance++)
                try_fields(search, fields);
    }
}

static bool find_finalists(const Guesser *guesser, const Example *examples, size_t count,
                           Search *search, Error *error)
{
    search->sample_count = MIN(count, SAMPLE_ROWS);
    search->fewest_misses = search->sample_count / 2;
    for (size_t i = 0; i < search->sample_count; i++) {
        search->samples[i].example = &examples[i * count / search->sample_count];
        if (!load_sample(guesser, &search->samples[i], error))
            return false;
    }
    try_all(search);
    return true;
}

typedef struct {
    Guesser guesser;
    const Example *examples;
    size_t count;
    Formula *best;
    size_t cost; /* of the best */
} Contest;

static bool challenge(Contest *contest, Formula formula, size_t handicap, Error *error)
{
    size_t cost = 0;
    if (!measure(contest->guesser, contest->examples, contest->count, &formula, &cost, error))
        return false;
    if (cost + handicap < contest->cost) {
        *contest->best = formula;
        contest->cost = cost + handicap;
    }
    return true;
}

bool formula_search(Guesser guesser, const Example *examples, size_t count, Formula *formula,
                    Error *error)
{
    Contest contest = {guesser, examples, count, formula, SIZE_MAX};
    bool ok = challenge(&contest, *formula, 0, error);
    for (unsigned origin = 0; ok && origin < ORIGINS; origin++)
        ok = challenge(&contest, (Formula){.origin = (uint8_t)origin}, 0, error);
    if (!ok || count < FEWEST_ROWS ||
        contest.cost <= GOOD_ENOUGH_BYTES + count / GOOD_ENOUGH_ROWS_PER_BYTE)
        return ok;
    Search *search = memory_zeroed(1, sizeof *search);
    ok = find_finalists(&guesser, examples, count, search, error);
    for (size_t i = 0; ok && i < search->finalist_count; i++)
        ok = challenge(&contest, search->finalists[i], NEW_FORMULA_BYTES, error);
    free(search);
    return ok;
}
