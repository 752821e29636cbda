#include "core/io/deflate.h"

#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

#include "core/base/arithmetic.h"
#include "core/base/memory.h"
#include "core/io/infozip.h"

/* At level 0 zlib's output depends on this size, so it is part of the Layout format. */
#define CHUNK_BYTES KIB(32)

enum {
    FEWEST_WINDOW_BITS = 9 /* zlib refuses fewer for a raw stream */
};

_Static_assert(STRATEGY_DEFAULT == Z_DEFAULT_STRATEGY && STRATEGY_FILTERED == Z_FILTERED &&
                   STRATEGY_HUFFMAN_ONLY == Z_HUFFMAN_ONLY && STRATEGY_RLE == Z_RLE,
               "a recipe's strategy goes to zlib as it is");

/* A sink that takes only the bytes of `expected`. */
typedef struct {
    Source *expected;
    uint64_t matched;
    bool differs;
} Matcher;

typedef struct {
    Source *content, *compressed;
    DeflateRecipe guess, recipe;
    bool found;
    Work *work;
} Search;

static bool drain_deflater(z_stream *stream, int flush, Sink sink, Error *error)
{
    uint8_t output[CHUNK_BYTES];
    bool ok = true;
    do {
        stream->next_out = output;
        stream->avail_out = CHUNK_BYTES;
        deflate(stream, flush);
        const size_t size = CHUNK_BYTES - stream->avail_out;
        ok = size == 0 || sink_write(sink, output, size, error);
    } while (ok && stream->avail_out == 0);
    stream->next_out = NULL;
    return ok;
}

/* A trial can be cancelled, but its bytes are no progress. */
static bool compress_content(Source *content, DeflateRecipe recipe, bool is_trial, Sink sink,
                             Work *work, Error *error)
{
    if (recipe.flavour != FLAVOUR_ZLIB)
        return infozip_write(content, recipe, is_trial, sink, work, error);
    z_stream stream = {0};
    const int bits = recipe.window_bits ? MAX(recipe.window_bits, FEWEST_WINDOW_BITS) : MAX_WBITS;
    if (deflateInit2(&stream, recipe.level, Z_DEFLATED, -bits, recipe.memory_level,
                     recipe.strategy) != Z_OK)
        return error_set(error, "%s: cannot start zlib", content->name);
    uint8_t input[CHUNK_BYTES];
    uint64_t done = 0;
    bool ok = true;
    do {
        const size_t step = MIN(content->size - done, CHUNK_BYTES);
        stream.next_in = input;
        stream.avail_in = (uInt)step;
        const int flush = done + step == content->size ? Z_FINISH : Z_NO_FLUSH;
        ok = source_read(content, done, input, step, error) &&
             drain_deflater(&stream, flush, sink, error) &&
             work_advance(work, 0, is_trial ? 0 : step, error);
        done += step;
    } while (ok && done < content->size);
    deflateEnd(&stream);
    return ok;
}

bool deflate_write(Source *content, DeflateRecipe recipe, Sink sink, Work *work, Error *error)
{
    return compress_content(content, recipe, false, sink, work, error);
}

/* A difference fails without touching `error`. */
static bool write_matching(void *state, const void *bytes, size_t size, Error *error)
{
    Matcher *matcher = state;
    uint8_t expected[CHUNK_BYTES];
    matcher->differs = size > matcher->expected->size - matcher->matched;
    for (size_t done = 0; done < size && !matcher->differs; done += CHUNK_BYTES) {
        const size_t step = MIN(size - done, CHUNK_BYTES);
        if (!source_read(matcher->expected, matcher->matched, expected, step, error))
            return false;
        matcher->matched += step;
        matcher->differs = memcmp(expected, (const uint8_t *)bytes + done, step) != 0;
    }
    return !matcher->differs;
}

bool deflate_try_recipe(Source *content, Source *compressed, DeflateRecipe recipe, bool *same,
                        Work *work, Error *error)
{
    Matcher matcher = {.expected = compressed};
    const bool finished =
        compress_content(content, recipe, true, (Sink){write_matching, &matcher}, work, error);
    *same = finished && matcher.matched == compressed->size;
    return finished || matcher.differs;
}

/* Does nothing once a recipe is found, or for the guess, which was tried first. */
static bool search_try(Search *search, DeflateRecipe recipe, Error *error)
{
    if (search->found || memcmp(&recipe, &search->guess, sizeof recipe) == 0)
        return true;
    search->recipe = recipe;
    return deflate_try_recipe(search->content, search->compressed, recipe, &search->found,
                              search->work, error);
}

static bool search_strategy(Search *search, DeflateStrategy strategy, Error *error)
{
    static const struct {
        uint8_t level, memory_level;
    } likely_first[] = {
        {6, 8}, {9, 8}, {6, 9}, {9, 9}, {1, 8}, {5, 8}, {1, 9}, {5, 9}, {7, 8}, {8, 8},
        {4, 8}, {3, 8}, {2, 8}, {7, 9}, {8, 9}, {4, 9}, {3, 9}, {2, 9}, {0, 8},
    };
    for (size_t i = 0; i < COUNT_OF(likely_first); i++) {
        const DeflateRecipe next = {.level = likely_first[i].level,
                                    .memory_level = likely_first[i].memory_level,
                                    .strategy = (uint8_t)strategy,
                                    .window_bits = search->guess.window_bits};
        /* Filtering changes nothing below level 4, and the later strategies ignore the level. */
        const bool is_distinct =
            strategy == STRATEGY_DEFAULT ||
            (strategy == STRATEGY_FILTERED ? next.level >= 4 : next.level == 6);
        if (is_distinct && !search_try(search, next, error))
            return false;
    }
    return true;
}

static bool suits_any_flavour(DeflateRecipe recipe)
{
    return recipe.strategy == STRATEGY_DEFAULT &&
           (recipe.window_bits == 0 || recipe.window_bits == MAX_WBITS);
}

static bool search_flavours(Search *search, Error *error)
{
    static const uint8_t likely_first[] = {6, 9, 1, 5, 7, 8, 4, 3, 2};
    unsigned levels = 0;
    bool ok = infozip_likely_levels(search->content, search->compressed, &levels, error);
    for (size_t i = 0; ok && i < COUNT_OF(likely_first); i++) {
        DeflateRecipe next = DEFLATE_USUAL;
        next.level = likely_first[i];
        next.window_bits = search->guess.window_bits;
        if (!(levels >> next.level & 1))
            continue;
        for (next.flavour = FLAVOUR_INFO_ZIP; ok && next.flavour <= FLAVOUR_GZIP; next.flavour++)
            ok = search_try(search, next, error);
    }
    return ok;
}

bool deflate_find_recipe(Source *content, Source *compressed, DeflateRecipe *recipe, bool *found,
                         Work *work, Error *error)
{
    static const DeflateStrategy strategies[] = {STRATEGY_FILTERED, STRATEGY_DEFAULT, STRATEGY_RLE,
                                                 STRATEGY_HUFFMAN_ONLY};
    Search search = {.content = content,
                     .compressed = compressed,
                     .guess = *recipe,
                     .recipe = *recipe,
                     .work = work};
    /* A zeroed recipe is no guess. */
    bool ok = recipe->memory_level == 0 ||
              deflate_try_recipe(content, compressed, *recipe, &search.found, work, error);
    for (size_t i = 0; ok && i < COUNT_OF(strategies); i++)
        if (strategies[i] == STRATEGY_DEFAULT || recipe->strategy != STRATEGY_DEFAULT)
            ok = search_strategy(&search, strategies[i], error);
    if (ok && !search.found && suits_any_flavour(*recipe))
        ok = search_flavours(&search, error);
    *found = ok && search.found;
    if (*found)
        *recipe = search.recipe;
    return ok;
}

void deflate_recipe_write(DeflateRecipe recipe, Buffer *out)
{
    buffer_append_byte(out, (uint8_t)(recipe.level | recipe.strategy << 4 | recipe.flavour << 6));
    buffer_append_byte(out, (uint8_t)(recipe.memory_level | recipe.window_bits << 4));
}

bool deflate_recipe_read(Cursor *cursor, DeflateRecipe *recipe)
{
    const uint64_t bits = cursor_le(cursor, 2);
    *recipe = (DeflateRecipe){.level = bits & 15,
                              .strategy = bits >> 4 & 3,
                              .flavour = bits >> 6 & 3,
                              .memory_level = bits >> 8 & 15,
                              .window_bits = bits >> 12 & 15};
    return !cursor->overrun && recipe->level <= 9 && recipe->memory_level >= 1 &&
           recipe->memory_level <= 9 && (recipe->window_bits == 0 || recipe->window_bits >= 8) &&
           (recipe->flavour == FLAVOUR_ZLIB ||
            (recipe->flavour <= FLAVOUR_GZIP && recipe->level >= 1 && suits_any_flavour(*recipe)));
}
