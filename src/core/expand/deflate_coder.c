#include <string.h>

#include "core/base/arithmetic.h"
#include "core/deflate/reflate.h"
#include "core/expand/span_coder.h"
#include "core/io/codec.h"
#include "core/io/deflate.h"

enum {
    SMALLEST_WINDOW_BITS = 8,
    /* Opening gains at most the stored size, and far less for new content. */
    WORTHWHILE_SHARE = 4,
    WORTHWHILE_BYTES = 8,
};

static bool unpack_settings(PackedSettings packed, DeflateSettings *settings)
{
    return deflate_settings_read(&(Cursor){.bytes = packed.bytes, .size = sizeof packed.bytes},
                                 settings);
}

static PackedSettings pack_settings(DeflateSettings settings)
{
    PackedSettings packed;
    Buffer bytes = {0};
    deflate_settings_write(settings, &bytes);
    memcpy(packed.bytes, bytes.bytes, sizeof packed.bytes);
    buffer_free(&bytes);
    return packed;
}

bool deflate_search(Source *content, Source *stored, const uint8_t *header,
                    PackedSettings *settings, bool *found, Work *work, Error *error)
{
    /* A zlib header tells the window, and one of four ranges of levels. */
    static const uint8_t usual_levels[] = {1, 5, 6, 9};
    DeflateSettings guess = DEFLATE_USUAL, last;
    if (header) {
        guess.level = usual_levels[header[1] >> 6];
        guess.window_bits = (uint8_t)((header[0] >> 4) + SMALLEST_WINDOW_BITS);
        guess.strategy = STRATEGY_FILTERED;
    } else if ((settings->bytes[0] || settings->bytes[1]) && unpack_settings(*settings, &last)) {
        guess = last;
    }
    if (!deflate_find_settings(content, stored, &guess, found, work, error))
        return false;
    if (*found)
        *settings = pack_settings(guess);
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

static bool find_settings(Source *content, Source *stored, PackedSettings *settings, bool *found,
                          Work *work, Error *error)
{
    return deflate_search(content, stored, NULL, settings, found, work, error);
}

static bool encode(Source *content, PackedSettings packed, const Buffer *detail, Sink sink,
                   Work *work, Error *error)
{
    (void)detail;
    DeflateSettings settings;
    return unpack_settings(packed, &settings) ? deflate_write(content, settings, sink, work, error)
                                              : expansion_damaged(error);
}

const SpanCoder deflate_coder = {
    .decode = decode, .find_settings = find_settings, .encode = encode, .holds_files = true};

bool deflate_describe(Source *content, Source *stored, const uint8_t *header,
                      PackedSettings *settings, Buffer *detail, bool *found, Work *work,
                      Error *error)
{
    const size_t room =
        CORRECTED_DETAIL_LIMIT_BYTES - MIN(detail->size, CORRECTED_DETAIL_LIMIT_BYTES);
    const Deflated deflated = {
        .content = content,
        .stream = stored,
        .zlib_header = header,
        .most_bytes = (size_t)MIN(WORTHWHILE_BYTES + stored->size / WORTHWHILE_SHARE, room)};
    Prediction prediction;
    if (!prediction_unpack(settings->bytes, &prediction))
        prediction = (Prediction){0};
    if (!reflate_describe(&deflated, &prediction, detail, found, work, error))
        return false;
    if (*found)
        prediction_pack(prediction, settings->bytes);
    return true;
}

static bool describe(Source *content, Source *stored, PackedSettings *settings, Buffer *detail,
                     bool *found, Work *work, Error *error)
{
    return deflate_describe(content, stored, NULL, settings, detail, found, work, error);
}

static bool encode_predicted(Source *content, PackedSettings settings, const Buffer *detail,
                             Sink sink, Work *work, Error *error)
{
    Prediction prediction;
    if (!prediction_unpack(settings.bytes, &prediction))
        return expansion_damaged(error);
    return reflate_write(content, prediction,
                         (Cursor){.bytes = detail->bytes, .size = detail->size}, sink, work, error);
}

const SpanCoder predicted_deflate_coder = {.decode = decode,
                                           .describe = describe,
                                           .encode = encode_predicted,
                                           .has_detail = true,
                                           .holds_files = true};
