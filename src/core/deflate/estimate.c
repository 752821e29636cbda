/*
 * Chooses a stream's prediction. The first block's tokens tell the strategy and the memory level,
 * and wrong settings are left at their first wrong token, so the right ones take about one pass.
 * Nothing here is part of the format.
 */
#include "core/base/arithmetic.h"
#include "core/base/memory.h"
#include "core/deflate/predictor.h"

enum {
    SHORTEST_FILTERED = 6,
    FULL_WINDOW_BITS = 15,
    LONGEST_FAILED_BLOCK = 40000,
    SAMPLE_BYTES = 1 << 16,
    WASTED_PASSES = 3,  /* over the content, that wrong settings may take in all */
    WASTED_SAMPLES = 8, /* and further */
    CLOSE_ENOUGH = 256, /* corrections of one part in this of the stream are not worth modelling */
    FEW_BYTES = 12,     /* nor are these */
};

typedef struct {
    Prediction prediction;
    Buffer corrections;
    uint64_t reached; /* in the content */
    bool is_whole, failed;
} Attempt;

/* What the first piece rules out. */
typedef struct {
    uint32_t shortest, farthest; /* of its matches */
    uint8_t memory_level;        /* whose blocks have just its tokens, or 0 */
    bool is_ripe;                /* only Info-ZIP ends a block there */
} Clues;

typedef struct {
    const Deflated *deflated;
    Work *work;
    Piece first, later;
    PieceReader after_first, reader;
    Clues clues;
    DeflateSettings guess;
    Attempt best;
    uint64_t wasted;
} Search;

/* Describes the pieces that start before `stop`. Fails only for trouble other than the stream. */
static bool attempt_run(Search *search, Attempt *attempt, bool is_strict, uint64_t stop,
                        Error *error)
{
    const Deflated *deflated = search->deflated;
    Predictor *predictor =
        predictor_new(deflated->content, attempt->prediction, &attempt->corrections, (Cursor){0});
    const History *history = &predictor->history;
    predictor->is_strict = is_strict;
    bool ok = predictor_describe(predictor, &search->first, error);
    if (ok && !predictor->has_ended) {
        search->reader = search->after_first;
        search->later.form.kind = search->first.form.kind; /* in case its block goes on */
    }
    while (ok && !predictor->has_ended && history->at < stop &&
           attempt->corrections.size <= deflated->most_bytes)
        ok = work_advance(search->work, 0, 0, error) &&
             piece_read(&search->reader, history->size - history->at, &search->later, error) &&
             predictor_describe(predictor, &search->later, error);
    attempt->reached = history->at;
    attempt->failed = !ok || attempt->corrections.size > deflated->most_bytes;
    attempt->is_whole = !attempt->failed && predictor->has_ended;
    predictor_free(predictor);
    return ok || error->kind == ERROR_FORMAT;
}

static void keep_if(Search *search, Attempt *attempt, bool is_better)
{
    buffer_free(is_better ? &search->best.corrections : &attempt->corrections);
    if (is_better)
        search->best = *attempt;
}

static Clues clues_of(const Piece *piece)
{
    Clues clues = {.shortest = MATCH_MAX};
    for (uint32_t i = 0; i < piece->count; i++) {
        if (piece->tokens[i].distance > 0)
            clues.shortest = MIN(clues.shortest, piece->tokens[i].value);
        clues.farthest = MAX(clues.farthest, piece->tokens[i].distance);
    }
    if (piece->is_last || piece->count == 0)
        return clues;
    for (uint8_t level = 1; level <= 9; level++)
        if (piece->count == (64U << level) - 1)
            clues.memory_level = level;
    clues.is_ripe = piece->count % 4096 == 0;
    return clues;
}

static bool fits_clues(const Search *search, DeflateSettings settings)
{
    const Clues *clues = &search->clues;
    const Piece *first = &search->first;
    if (settings.level == 0)
        return first->form.kind == BLOCK_STORED;
    if ((settings.strategy == STRATEGY_FILTERED &&
         (clues->shortest < SHORTEST_FILTERED || settings.level <= LAST_GREEDY_LEVEL)) ||
        (settings.strategy == STRATEGY_RLE && clues->farthest > 1) ||
        (settings.strategy == STRATEGY_HUFFMAN_ONLY && clues->farthest > 0))
        return false;
    if (settings.flavour != FLAVOUR_ZLIB)
        return settings.strategy == STRATEGY_DEFAULT && first->count <= BLOCK_MAX_TOKENS &&
               (clues->memory_level == 0 || clues->memory_level == 9) &&
               settings.window_bits % FULL_WINDOW_BITS == 0;
    return !clues->is_ripe && first->count < 64U << settings.memory_level &&
           (clues->memory_level == 0 || clues->memory_level == settings.memory_level);
}

static bool try_strictly(Search *search, DeflateSettings settings, Error *error)
{
    const uint64_t allowance =
        WASTED_PASSES * search->deflated->content->size + (uint64_t)WASTED_SAMPLES * SAMPLE_BYTES;
    if (search->best.is_whole || search->wasted > allowance || !fits_clues(search, settings))
        return true;
    Attempt attempt = {.prediction.settings = settings};
    const bool ok = attempt_run(search, &attempt, true, UINT64_MAX, error);
    search->wasted += attempt.reached;
    keep_if(search, &attempt, attempt.is_whole || attempt.reached > search->best.reached);
    return ok;
}

static bool try_levels(Search *search, DeflateSettings settings, Error *error)
{
    const uint8_t likely_first[] = {MAX(search->guess.level, 1), 6, 9, 1, 5, 7, 8, 4, 3, 2};
    const size_t count = settings.strategy > STRATEGY_FILTERED ? 1 : COUNT_OF(likely_first);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        settings.level = likely_first[i];
        if ((i == 0 || settings.level != likely_first[0]) &&
            memcmp(&settings, &search->guess, sizeof settings) != 0)
            ok = try_strictly(search, settings, error);
    }
    return ok;
}

static bool try_strategy(Search *search, DeflateStrategy strategy, Error *error)
{
    DeflateSettings settings = {.strategy = (uint8_t)strategy,
                                .window_bits = search->guess.window_bits};
    const uint8_t told = search->clues.memory_level;
    bool ok = true;
    for (settings.memory_level = told ? told : 8; ok && settings.memory_level <= (told ? told : 9);
         settings.memory_level++)
        ok = try_levels(search, settings, error);
    settings.memory_level = 8;
    settings.flavour = FLAVOUR_INFO_ZIP;
    /* Info-ZIP's tokens are zlib's, so it shows only in where its blocks end. */
    const bool may_differ = !search->first.is_last || search->first.count >= BLOCK_MAX_TOKENS / 2;
    return ok && (!may_differ || try_levels(search, settings, error));
}

/* A zlib header tells the window, and one of four ranges of levels. */
static DeflateSettings first_guess(const uint8_t *header, Prediction last)
{
    static const uint8_t usual_levels[] = {1, 5, 6, 9}, ranges[] = {0, 0, 1, 1, 1, 1, 2, 3, 3, 3};
    DeflateSettings guess = last.settings.memory_level > 0 ? last.settings : DEFLATE_USUAL;
    if (header) {
        if (ranges[guess.level] != header[1] >> 6)
            guess.level = usual_levels[header[1] >> 6];
        guess.window_bits = (uint8_t)((header[0] >> 4) + 8);
        guess.flavour = FLAVOUR_ZLIB;
    }
    return guess;
}

static bool imitate(Search *search, Error *error)
{
    static const DeflateStrategy narrowest_first[] = {STRATEGY_FILTERED, STRATEGY_DEFAULT,
                                                      STRATEGY_RLE, STRATEGY_HUFFMAN_ONLY};
    const DeflateSettings storing = {.memory_level = 8, .window_bits = search->guess.window_bits};
    /* A block that would not compress has about as many bytes as tokens. */
    const bool seems_stored = search->first.size > LONGEST_FAILED_BLOCK;
    bool ok = (!seems_stored || try_strictly(search, storing, error)) &&
              try_strictly(search, search->guess, error);
    /* Few streams but those of images are filtered. */
    const bool may_filter =
        search->deflated->zlib_header ||
        (search->clues.farthest > 0 && search->clues.shortest <= SHORTEST_FILTERED);
    for (size_t i = !may_filter; ok && i < COUNT_OF(narrowest_first); i++)
        ok = try_strategy(search, narrowest_first[i], error);
    return ok && try_strictly(search, storing, error);
}

/* Keeps it if its corrections to the first pieces are the shortest yet. */
static bool try_on_sample(Search *search, Prediction prediction, Error *error)
{
    Attempt attempt = {.prediction = prediction};
    const bool ok = attempt_run(search, &attempt, false, SAMPLE_BYTES, error);
    keep_if(search, &attempt,
            !attempt.failed &&
                (search->best.failed || attempt.corrections.size < search->best.corrections.size));
    return ok;
}

/* Takes the best on a sample for the whole. */
static bool finish(Search *search, Error *error)
{
    if (search->best.is_whole || search->best.failed)
        return true;
    buffer_truncate(&search->best.corrections, 0);
    return attempt_run(search, &search->best, false, UINT64_MAX, error);
}

static bool is_close(const Search *search)
{
    return search->best.is_whole && search->best.corrections.size <=
                                        FEW_BYTES + search->deflated->stream->size / CLOSE_ENOUGH;
}

static bool model(Search *search, Prediction last, Error *error)
{
    /* As 7-Zip parses at its levels 5, 7 and 9, and as zopfli and libdeflate do. */
    static const Prediction usual[] = {{.enough = 32},
                                       {.enough = 64, .has_own_prices = true},
                                       {.enough = 128, .has_own_prices = true},
                                       {.enough = MATCH_MAX - 1, .has_own_prices = true},
                                       {.enough = MATCH_MAX - 1}};
    /* The settings that came furthest may be right but for a few tokens. */
    const Prediction nearest = search->best.prediction;
    const bool came_far =
        search->best.reached >= MIN(search->deflated->content->size / 4, SAMPLE_BYTES / 4);
    bool ok = true;
    if (!search->best.is_whole) {
        search->best.failed = true;
        if (came_far)
            ok = try_on_sample(search, nearest, error) && finish(search, error);
    }
    if (!ok || is_close(search))
        return ok;
    Attempt imitation = search->best;
    search->best = (Attempt){.failed = true};
    if (last.enough > 0 && search->deflated->content->size < SAMPLE_BYTES)
        ok = try_on_sample(search, last, error);
    else
        for (size_t i = 0; ok && i < COUNT_OF(usual); i++)
            ok = try_on_sample(search, usual[i], error);
    ok = ok && finish(search, error);
    keep_if(search, &imitation,
            imitation.is_whole && (!search->best.is_whole ||
                                   imitation.corrections.size <= search->best.corrections.size));
    return ok;
}

bool reflate_describe(const Deflated *deflated, Prediction *prediction, Buffer *corrections,
                      bool *found, Work *work, Error *error)
{
    const uint64_t size = deflated->content->size;
    Search *search = memory_zeroed(1, sizeof *search);
    search->deflated = deflated;
    search->work = work;
    search->first.tokens = piece_tokens_new(size);
    search->later.tokens = piece_tokens_new(size);
    search->after_first.stream = deflated->stream;
    search->guess = first_guess(deflated->zlib_header, *prediction);
    search->best.prediction.settings = search->guess;
    bool ok = piece_read(&search->after_first, size, &search->first, error);
    if (ok) {
        search->clues = clues_of(&search->first);
        ok = imitate(search, error) && model(search, *prediction, error);
    } else {
        ok = error->kind == ERROR_FORMAT;
    }
    *found = ok && search->best.is_whole;
    if (*found) {
        *prediction = search->best.prediction;
        buffer_append(corrections, buffer_text(&search->best.corrections),
                      search->best.corrections.size);
    }
    buffer_free(&search->best.corrections);
    memory_free(search->first.tokens);
    memory_free(search->later.tokens);
    memory_free(search);
    return ok;
}
