/*
 * The input is taken for a deflate stream, which must come back if it is described, and for a
 * prediction with its corrections, which may give anything.
 */
#define ZLIB_CONST
#include <zlib.h>

#include "core/deflate/reflate.h"
#include "tests/fuzz/fuzz.h"

enum {
    MOST_CONTENT_BYTES = 1 << 14
};

static void rebuild_stream(const uint8_t *bytes, size_t size)
{
    static uint8_t plain[MOST_CONTENT_BYTES];
    z_stream stream = {
        .next_in = bytes, .avail_in = (uInt)size, .next_out = plain, .avail_out = sizeof plain};
    REQUIRE(inflateInit2(&stream, -MAX_WBITS) == Z_OK);
    const bool is_whole = inflate(&stream, Z_FINISH) == Z_STREAM_END;
    inflateEnd(&stream);
    if (!is_whole)
        return;
    const Deflated deflated = {.content = source_from_copy(plain, stream.total_out, "content"),
                               .stream = source_from_copy(bytes, stream.total_in, "stream"),
                               .most_bytes = SIZE_MAX};
    Prediction prediction = {0};
    Buffer corrections = {0}, made = {0};
    bool found = false;
    Error error;
    REQUIRE(reflate_describe(&deflated, &prediction, &corrections, &found, NULL, &error));
    if (found) {
        const Cursor cursor = {.bytes = corrections.bytes, .size = corrections.size};
        REQUIRE(reflate_write(deflated.content, prediction, cursor, sink_to_buffer(&made), NULL,
                              &error));
        REQUIRE(made.size == stream.total_in && memcmp(made.bytes, bytes, made.size) == 0);
    }
    buffer_free(&corrections);
    buffer_free(&made);
    source_release(deflated.content);
    source_release(deflated.stream);
}

static void follow_corrections(const uint8_t *bytes, size_t size)
{
    Prediction prediction;
    if (size < PREDICTION_BYTES || !prediction_unpack(bytes, &prediction))
        return;
    uint8_t plain[600];
    for (size_t i = 0; i < sizeof plain; i++)
        plain[i] = (uint8_t)(i * i / 97 % 5);
    Source *content = source_from_copy(plain, sizeof plain, "content");
    const Cursor corrections = {.bytes = bytes, .size = size, .at = PREDICTION_BYTES};
    Error error;
    REQUIRE(reflate_write(content, prediction, corrections, sink_to_nowhere(), NULL, &error) ||
            error.kind == ERROR_FORMAT);
    source_release(content);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    rebuild_stream(bytes, size);
    follow_corrections(bytes, size);
    return 0;
}
