/*
 * One body of code serves both directions, as in model_coder.h: a function takes the value to
 * encode, which a decoder ignores, and returns the value that was coded.
 */
#include "core/expand/lz4_corrections.h"

#include "core/base/arithmetic.h"
#include "core/delta/model_coder.h"

enum {
    NUMBER_BITS = 23,
    MODELLED_BITS = 2, /* of a number, after its leading one */
    MOST_LINKS = 256,  /* that are followed to list the candidates for a distance */
    COMPARED_BYTES = 64,
    LENGTH_CLASSES = 4,
};

typedef struct {
    Counter widths[NUMBER_BITS];
    Counter bits[NUMBER_BITS + 1][1 << MODELLED_BITS];
} NumberModel;

/* How the guess relates to the last match's end. */
typedef enum {
    GUESS_NONE,
    GUESS_CUT,
    GUESS_ADJACENT,
    GUESS_APART,
    GUESS_KINDS
} GuessKind;

typedef struct {
    Coder coder;
    const Lz4Index *index;
    const Lz4Matches *predicted;
    size_t next;      /* of the predicted */
    int32_t at;       /* where the last match ends */
    unsigned history; /* a bit for each of the last two guesses that was wrong */
    Counter right[GUESS_KINDS][4][LENGTH_CLASSES];
    Counter is_over, same_start[GUESS_KINDS], same_distance[GUESS_KINDS][2], is_listed;
    Counter is_whole[2], same_end;
    NumberModel literals[GUESS_KINDS], rank, distance, length;
} Model;

static int32_t code_number(Model *model, NumberModel *number, int32_t value)
{
    const uint32_t whole = (uint32_t)value + 1;
    unsigned width = 0;
    while (width < NUMBER_BITS &&
           coder_counted(&model->coder, &number->widths[width], whole >> (width + 1) != 0))
        width++;
    uint32_t coded = 1;
    for (unsigned place = width; place-- > 0;) {
        const bool bit = whole >> place & 1;
        coded = coded << 1 | (coded < 1U << MODELLED_BITS
                                  ? coder_counted(&model->coder, &number->bits[width][coded], bit)
                                  : coder_bit(&model->coder, CHANCE_ONE / 2, bit));
    }
    return (int32_t)coded - 1;
}

/* What is left of the first predicted match of which enough lies at or after `at`, or none. */
static Lz4Match guess_from(Model *model, int32_t at, GuessKind *kind)
{
    for (; model->next < model->predicted->count; model->next++) {
        const Lz4Match match = model->predicted->items[model->next];
        const int32_t start = MAX(match.start, at), length = lz4_match_end(match) - start;
        *kind = match.start < at ? GUESS_CUT : match.start == at ? GUESS_ADJACENT : GUESS_APART;
        if (length >= LZ4_SHORTEST)
            return (Lz4Match){start, length, match.distance};
    }
    *kind = GUESS_NONE;
    return (Lz4Match){0};
}

static int32_t match_length(const Lz4Index *index, int32_t start, int32_t distance, int32_t most)
{
    const uint8_t *here = index->bytes + start;
    return (int32_t)bytes_common_prefix(here, here - distance,
                                        (size_t)MIN(most, index->size - start));
}

/* Lists the distances that match at `start`: the nearest of the longest, then from near to far. */
static int32_t list_distances(const Lz4Index *index, int32_t start, int32_t *distances)
{
    int32_t count = 0, best = 0, longest = 0, distance = index->links[start];
    for (int links = 0; links < MOST_LINKS && distance <= MIN(start, LZ4_FARTHEST); links++) {
        const int32_t length = match_length(index, start, distance, COMPARED_BYTES);
        if (length > longest) {
            longest = length;
            best = count;
        }
        if (length >= LZ4_SHORTEST)
            distances[count++] = distance;
        distance += index->links[start - distance];
    }
    if (longest >= LZ4_SHORTEST) {
        const int32_t first = distances[best];
        memmove(distances + 1, distances, (size_t)best * sizeof *distances);
        distances[0] = first;
    }
    return count;
}

/* Returns 0 for damage. */
static int32_t code_distance(Model *model, int32_t start, int32_t distance)
{
    int32_t distances[MOST_LINKS], rank = 0;
    const int32_t count = list_distances(model->index, start, distances);
    while (rank < count && distances[rank] != distance)
        rank++;
    if (!coder_counted(&model->coder, &model->is_listed, rank < count))
        return code_number(model, &model->distance, distance);
    rank = code_number(model, &model->rank, rank);
    return rank < count ? distances[rank] : 0;
}

/* `match` has its start and distance. No more bytes are compared than the length, and one. */
static int32_t code_length(Model *model, Lz4Match match, Lz4Match guess)
{
    Coder *coder = &model->coder;
    const int32_t room = MAX(model->index->size - LZ4_FINAL_LITERALS - match.start, 0);
    const bool is_whole = match_length(model->index, match.start, match.distance,
                                       MIN(match.length + 1, room)) == match.length;
    if (coder_counted(coder, &model->is_whole[match.distance == guess.distance], is_whole))
        return match_length(model->index, match.start, match.distance, room);
    if (coder_counted(coder, &model->same_end, lz4_match_end(match) == lz4_match_end(guess)))
        return lz4_match_end(guess) - match.start;
    return LZ4_SHORTEST + code_number(model, &model->length, match.length - LZ4_SHORTEST);
}

/* Codes a match that is not the guess. False for damage. */
static bool code_surprise(Model *model, Lz4Match guess, GuessKind kind, Lz4Match *match)
{
    Coder *coder = &model->coder;
    const bool same_start =
        coder_counted(coder, &model->same_start[kind], match->start == guess.start);
    match->start = same_start ? guess.start
                              : model->at + code_number(model, &model->literals[kind],
                                                        match->start - model->at);
    if (match->start < model->at || match->start > model->index->size - LZ4_SHORTEST)
        return false;
    guess = guess_from(model, match->start, &kind);
    match->distance = coder_counted(coder, &model->same_distance[kind][same_start],
                                    match->distance == guess.distance)
                          ? guess.distance
                          : code_distance(model, match->start, match->distance);
    if (match->distance == 0 || match->distance > MIN(match->start, LZ4_FARTHEST))
        return false;
    match->length = code_length(model, *match, guess);
    return match->length >= LZ4_SHORTEST &&
           match_length(model->index, match->start, match->distance, match->length) ==
               match->length;
}

static bool is_same_match(Lz4Match left, Lz4Match right)
{
    return left.start == right.start && left.length == right.length &&
           left.distance == right.distance;
}

/* Codes the next match, or none after the last. False for damage. */
static bool code_match(Model *model, Lz4Match *match)
{
    GuessKind kind = GUESS_NONE;
    const Lz4Match guess = guess_from(model, model->at, &kind);
    const int length_class = (guess.length > 4) + (guess.length > 7) + (guess.length > 17);
    const bool right =
        coder_counted(&model->coder, &model->right[kind][model->history][length_class],
                      is_same_match(guess, *match));
    model->history = (model->history << 1 | !right) & 3;
    if (right)
        *match = guess;
    else if (coder_counted(&model->coder, &model->is_over, match->length == 0))
        *match = (Lz4Match){0};
    else if (!code_surprise(model, guess, kind, match))
        return false;
    model->at = lz4_match_end(*match);
    return true;
}

static Model *model_new(const Lz4Index *index, const Lz4Matches *predicted)
{
    Model *model = memory_zeroed(1, sizeof *model);
    model->index = index;
    model->predicted = predicted;
    return model;
}

void lz4_corrections_write(const Lz4Index *index, const Lz4Matches *predicted,
                           const Lz4Matches *actual, Buffer *corrections)
{
    if (predicted->count == actual->count &&
        (actual->count == 0 ||
         memcmp(predicted->items, actual->items, actual->count * sizeof(Lz4Match)) == 0))
        return;
    Model *model = model_new(index, predicted);
    coder_start_encoding(&model->coder, corrections);
    for (size_t i = 0; i <= actual->count; i++) {
        Lz4Match match = i < actual->count ? actual->items[i] : (Lz4Match){0};
        code_match(model, &match);
    }
    coder_finish(&model->coder);
    memory_free(model);
}

bool lz4_corrections_read(const Lz4Index *index, const Lz4Matches *predicted,
                          const Buffer *corrections, Lz4Matches *actual)
{
    Model *model = model_new(index, predicted);
    coder_start_decoding(&model->coder,
                         (Cursor){.bytes = corrections->bytes, .size = corrections->size});
    bool ok = true;
    for (bool more = true; more;) {
        Lz4Match match = {0};
        ok = code_match(model, &match) && !coder_overrun(&model->coder);
        more = ok && match.length > 0;
        if (more)
            array_push(actual, match);
    }
    ok = ok && coder_finish(&model->coder);
    memory_free(model);
    return ok;
}
