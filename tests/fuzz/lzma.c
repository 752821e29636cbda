/*
 * The LZMA coder. The input is two 16-bit sizes, content and a detail of those sizes, and damage.
 * A detail that is not refused must give a stream that liblzma decodes to the content. The damage
 * is then XORed onto the stream, which must come back exactly if the coder still describes it.
 */
#include "core/base/binary.h"
#include "core/expand/span_coder.h"
#include "tests/fuzz/fuzz.h"

enum {
    HEADER_BYTES = 4
};

static Work one_thread = {.jobs = 1};

static bool encode(const Buffer *plain, const Buffer *detail, Buffer *stream)
{
    Error error;
    Source *content = source_from_copy(buffer_text(plain), plain->size, "content");
    const bool ok = lzma_coder.encode(content, (PackedSettings){0}, detail, sink_to_buffer(stream),
                                      &one_thread, &error);
    REQUIRE(ok || error.kind == ERROR_FORMAT);
    source_release(content);
    return ok;
}

static bool decode(const Buffer *stream, size_t size, Buffer *plain)
{
    Error error;
    Source *stored = source_from_copy(buffer_text(stream), stream->size, "stored");
    const bool ok =
        lzma_coder.decode(stored, size, sink_to_buffer(plain), NULL, &one_thread, &error);
    source_release(stored);
    return ok;
}

static void check_description(const Buffer *stream, const Buffer *plain)
{
    Error error;
    Source *stored = source_from_copy(buffer_text(stream), stream->size, "stored");
    Source *content = source_from_copy(buffer_text(plain), plain->size, "content");
    Buffer detail = {0}, again = {0};
    bool found = false;
    REQUIRE(lzma_coder.describe(content, stored, &(PackedSettings){0}, &detail, &found, &one_thread,
                                &error));
    REQUIRE(!found || (encode(plain, &detail, &again) && buffers_equal(&again, stream)));
    buffer_free(&detail);
    buffer_free(&again);
    source_release(stored);
    source_release(content);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (size < HEADER_BYTES)
        return 0;
    const size_t plain_size = MIN(binary_load_le(bytes, 2), size - HEADER_BYTES);
    const size_t detail_size = MIN(binary_load_le(bytes + 2, 2), size - HEADER_BYTES - plain_size);
    const size_t damage_at = HEADER_BYTES + plain_size + detail_size;
    Buffer plain = {0}, detail = {0}, stream = {0}, decoded = {0};
    buffer_append(&plain, bytes + HEADER_BYTES, plain_size);
    buffer_append(&detail, bytes + HEADER_BYTES + plain_size, detail_size);
    if (encode(&plain, &detail, &stream)) {
        REQUIRE(decode(&stream, plain_size, &decoded) && buffers_equal(&decoded, &plain));
        Buffer damaged = overlay(&stream, bytes + damage_at, size - damage_at);
        buffer_truncate(&decoded, 0);
        if (decode(&damaged, plain_size, &decoded))
            check_description(&damaged, &decoded);
        buffer_free(&damaged);
    }
    buffer_free(&plain);
    buffer_free(&detail);
    buffer_free(&stream);
    buffer_free(&decoded);
    return 0;
}
