/*
 * Format 2's LZ4 coder. The input is two bytes of settings, the size of the corrections in one
 * byte, the corrections, and the plain bytes. Whatever block they give must be true of those
 * bytes, and must come back from its own description.
 */
#include "core/expand/lz4_sequences.h"
#include "core/expand/span_coder.h"
#include "tests/fuzz/fuzz.h"

enum {
    HEAD_BYTES = 3
};

static void describe_again(Source *content, const Buffer *block)
{
    Error error;
    Source *stored = source_from_copy(buffer_text(block), block->size, "block");
    PackedSettings settings = {0};
    Buffer detail = {0}, again = {0};
    bool found = false;
    REQUIRE(
        predicted_lz4_coder.describe(content, stored, &settings, &detail, &found, NULL, &error));
    REQUIRE(!found || (predicted_lz4_coder.encode(content, settings, &detail,
                                                  sink_to_buffer(&again), NULL, &error) &&
                       buffers_equal(&again, block)));
    buffer_free(&detail);
    buffer_free(&again);
    source_release(stored);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (size < HEAD_BYTES || size - HEAD_BYTES < bytes[2])
        return 0;
    Error error;
    Buffer detail = {0}, plain = {0}, block = {0};
    Lz4Matches matches = {0};
    buffer_append(&detail, bytes + HEAD_BYTES, bytes[2]);
    buffer_append(&plain, bytes + HEAD_BYTES + detail.size, size - HEAD_BYTES - detail.size);
    Source *content = source_from_copy(buffer_text(&plain), plain.size, "plain");
    if (predicted_lz4_coder.encode(content, (PackedSettings){{bytes[0], bytes[1]}}, &detail,
                                   sink_to_buffer(&block), NULL, &error)) {
        REQUIRE(lz4_sequences_read(&plain, &block, &matches));
        describe_again(content, &block);
    } else {
        REQUIRE(error.kind == ERROR_FORMAT);
        describe_again(content, &detail);
    }
    source_release(content);
    array_free(&matches);
    buffer_free(&detail);
    buffer_free(&plain);
    buffer_free(&block);
    return 0;
}
