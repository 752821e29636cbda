#include "core/io/deflate.h"

#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

#include "core/base/arithmetic.h"
#include "core/base/memory.h"
#include "core/io/allocators.h"
#include "core/io/infozip.h"

/* At level 0 zlib's output depends on this size, so it is part of the Layout format. */
#define CHUNK_BYTES KIB(32)

enum {
    FEWEST_WINDOW_BITS = 9 /* zlib refuses fewer for a raw stream */
};

_Static_assert(STRATEGY_DEFAULT == Z_DEFAULT_STRATEGY && STRATEGY_FILTERED == Z_FILTERED &&
                   STRATEGY_HUFFMAN_ONLY == Z_HUFFMAN_ONLY && STRATEGY_RLE == Z_RLE,
               "the settings' strategy goes to zlib as it is");

/* A sink that takes only the bytes of `expected`. */
typedef struct {
    Source *expected;
    uint64_t matched;
    bool differs;
} Matcher;

typedef struct {
    Source *content, *compressed;
    DeflateSettings guess, settings;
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
static bool compress_content(Source *content, DeflateSettings settings, bool is_trial, Sink sink,
                             Work *work, Error *error)
{
    if (settings.flavour != FLAVOUR_ZLIB)
        return infozip_write(content, settings, is_trial, sink, work, error);
    z_stream stream = {ZLIB_ALLOCATOR};
    const int bits =
        settings.window_bits ? MAX(settings.window_bits, FEWEST_WINDOW_BITS) : MAX_WBITS;
    if (deflateInit2(&stream, settings.level, Z_DEFLATED, -bits, settings.memory_level,
                     settings.strategy) != Z_OK)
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

bool deflate_write(Source *content, DeflateSettings settings, Sink sink, Work *work, Error *error)
{
    return compress_content(content, settings, false, sink, work, error);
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

bool deflate_try_settings(Source *content, Source *compressed, DeflateSettings settings, bool *same,
                          Work *work, Error *error)
{
    Matcher matcher = {.expected = compressed};
    const bool finished =
        compress_content(content, settings, true, (Sink){write_matching, &matcher}, work, error);
    *same = finished && matcher.matched == compressed->size;
    return finished || matcher.differs;
}

/* Does nothing once settings are found, or for the guess, which was tried first. */
static bool search_try(Search *search, DeflateSettings settings, Error *error)
{
    if (search->found || memcmp(&settings, &search->guess, sizeof settings) == 0)
        return true;
    search->settings = settings;
    return deflate_try_settings(search->content, search->compressed, settings, &search->found,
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
        const DeflateSettings next = {.level = likely_first[i].level,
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

static bool suits_any_flavour(DeflateSettings settings)
{
    return settings.strategy == STRATEGY_DEFAULT &&
           (settings.window_bits == 0 || settings.window_bits == MAX_WBITS);
}

static bool search_flavours(Search *search, Error *error)
{
    static const uint8_t likely_first[] = {6, 9, 1, 5, 7, 8, 4, 3, 2};
    unsigned levels = 0;
    bool ok = infozip_likely_levels(search->content, search->compressed, &levels, error);
    for (size_t i = 0; ok && i < COUNT_OF(likely_first); i++) {
        DeflateSettings next = DEFLATE_USUAL;
        next.level = likely_first[i];
        next.window_bits = search->guess.window_bits;
        if (!(levels >> next.level & 1))
            continue;
        for (next.flavour = FLAVOUR_INFO_ZIP; ok && next.flavour <= FLAVOUR_GZIP; next.flavour++)
            ok = search_try(search, next, error);
    }
    return ok;
}

bool deflate_find_settings(Source *content, Source *compressed, DeflateSettings *settings,
                           bool *found, Work *work, Error *error)
{
    static const DeflateStrategy strategies[] = {STRATEGY_FILTERED, STRATEGY_DEFAULT, STRATEGY_RLE,
                                                 STRATEGY_HUFFMAN_ONLY};
    Search search = {.content = content,
                     .compressed = compressed,
                     .guess = *settings,
                     .settings = *settings,
                     .work = work};
    /* Zeroed settings are no guess. */
    bool ok = settings->memory_level == 0 ||
              deflate_try_settings(content, compressed, *settings, &search.found, work, error);
    for (size_t i = 0; ok && i < COUNT_OF(strategies); i++)
        if (strategies[i] == STRATEGY_DEFAULT || settings->strategy != STRATEGY_DEFAULT)
            ok = search_strategy(&search, strategies[i], error);
    if (ok && !search.found && suits_any_flavour(*settings))
        ok = search_flavours(&search, error);
    *found = ok && search.found;
    if (*found)
        *settings = search.settings;
    return ok;
}

void deflate_settings_write(DeflateSettings settings, Buffer *out)
{
    buffer_append_byte(out,
                       (uint8_t)(settings.level | settings.strategy << 4 | settings.flavour << 6));
    buffer_append_byte(out, (uint8_t)(settings.memory_level | settings.window_bits << 4));
}

bool deflate_settings_read(Cursor *cursor, DeflateSettings *settings)
{
    const uint64_t bits = cursor_le(cursor, 2);
    *settings = (DeflateSettings){.level = bits & 15,
                                  .strategy = bits >> 4 & 3,
                                  .flavour = bits >> 6 & 3,
                                  .memory_level = bits >> 8 & 15,
                                  .window_bits = bits >> 12 & 15};
    return !cursor->overrun && settings->level <= 9 && settings->memory_level >= 1 &&
           settings->memory_level <= 9 &&
           (settings->window_bits == 0 || settings->window_bits >= 8) &&
           (settings->flavour == FLAVOUR_ZLIB ||
            (settings->flavour <= FLAVOUR_GZIP && settings->level >= 1 &&
             suits_any_flavour(*settings)));
}
