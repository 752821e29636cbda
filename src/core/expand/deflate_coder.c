#include <string.h>

#include "core/expand/span_coder.h"
#include "core/io/codec.h"
#include "core/io/deflate.h"

enum {
    SMALLEST_WINDOW_BITS = 8
};

static bool unpack_recipe(PackedRecipe packed, DeflateRecipe *recipe)
{
    return deflate_recipe_read(&(Cursor){.bytes = packed.bytes, .size = sizeof packed.bytes},
                               recipe);
}

static PackedRecipe pack_recipe(DeflateRecipe recipe)
{
    PackedRecipe packed;
    Buffer bytes = {0};
    deflate_recipe_write(recipe, &bytes);
    memcpy(packed.bytes, bytes.bytes, sizeof packed.bytes);
    buffer_free(&bytes);
    return packed;
}

bool deflate_search(Source *content, Source *stored, const uint8_t *header, PackedRecipe *recipe,
                    bool *found, Work *work, Error *error)
{
    /* A zlib header tells the window, and one of four ranges of levels. */
    static const uint8_t usual_levels[] = {1, 5, 6, 9};
    DeflateRecipe guess = DEFLATE_USUAL, last;
    if (header) {
        guess.level = usual_levels[header[1] >> 6];
        guess.window_bits = (uint8_t)((header[0] >> 4) + SMALLEST_WINDOW_BITS);
        guess.strategy = STRATEGY_FILTERED;
    } else if ((recipe->bytes[0] || recipe->bytes[1]) && unpack_recipe(*recipe, &last)) {
        guess = last;
    }
    if (!deflate_find_recipe(content, stored, &guess, found, work, error))
        return false;
    if (*found)
        *recipe = pack_recipe(guess);
    return true;
}

static bool decode(Source *stored, uint64_t size, Sink sink, Buffer *detail, Work *work,
                   Error *error)
{
    (void)detail;
    const Stored whole = {.stored_size = stored->size, .size = size, .codec = CODEC_DEFLATE};
    Source *content = stored_open(stored, &whole, stored->name);
    const bool ok = source_copy(content, sink, work, error);
    source_release(content);
    return ok;
}

static bool find_recipe(Source *content, Source *stored, PackedRecipe *recipe, bool *found,
                        Work *work, Error *error)
{
    return deflate_search(content, stored, NULL, recipe, found, work, error);
}

static bool encode(Source *content, PackedRecipe packed, const Buffer *detail, Sink sink,
                   Work *work, Error *error)
{
    (void)detail;
    DeflateRecipe recipe;
    return unpack_recipe(packed, &recipe) ? deflate_write(content, recipe, sink, work, error)
                                          : expansion_damaged(error);
}

const SpanCoder deflate_coder = {
    .decode = decode, .find_recipe = find_recipe, .encode = encode, .holds_files = true};
