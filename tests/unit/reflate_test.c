#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>

#include "core/base/arithmetic.h"
#include "core/base/memory.h"
#include "core/deflate/reflate.h"
#include "core/io/deflate_block.h"

static uint32_t random_below(uint32_t *seed, uint32_t limit)
{
    *seed = *seed * 1664525 + 1013904223;
    return (*seed >> 8) % limit;
}

/* Appends a token's bytes: a letter, or a copy from anywhere in reach. */
static DeflateToken add_random_token(Buffer *content, uint32_t *seed, uint32_t letters)
{
    if (content->size == 0 || random_below(seed, 8) > 0) {
        buffer_append_byte(content, (uint8_t)random_below(seed, letters));
        return (DeflateToken){.value = content->bytes[content->size - 1]};
    }
    const uint32_t distance = 1 + random_below(seed, (uint32_t)MIN(content->size, 32768));
    const uint32_t length = MATCH_MIN + random_below(seed, random_below(seed, 16) ? 8 : 256);
    for (uint32_t i = 0; i < length; i++)
        buffer_append_byte(content, content->bytes[content->size - distance]);
    return (DeflateToken){(uint16_t)distance, (uint16_t)length};
}

/* Checks that the stream is made again, and gives the size of its corrections. */
static size_t round_trip(Source *content, const Buffer *stream)
{
    const Deflated deflated = {.content = content,
                               .stream = source_from_copy(stream->bytes, stream->size, "stream"),
                               .most_bytes = SIZE_MAX};
    Prediction prediction = {0};
    Buffer corrections = {0}, made = {0};
    uint8_t packed[PREDICTION_BYTES];
    bool found = false;
    Error error;
    assert_true(reflate_describe(&deflated, &prediction, &corrections, &found, NULL, &error));
    assert_true(found);
    prediction_pack(prediction, packed);
    assert_true(prediction_unpack(packed, &prediction));
    const size_t size = corrections.size;
    assert_true(reflate_write(content, prediction,
                              (Cursor){.bytes = corrections.bytes, .size = size},
                              sink_to_buffer(&made), NULL, &error));
    assert_int_equal(made.size, stream->size);
    assert_memory_equal(made.bytes, stream->bytes, made.size);
    source_release(deflated.stream);
    buffer_free(&corrections);
    buffer_free(&made);
    return size;
}

static void info_zip_needs_no_corrections(void **state)
{
    (void)state;
    uint32_t seed = 1;
    for (uint8_t level = 1; level <= 9; level++) {
        Buffer plain = {0}, stream = {0};
        while (plain.size < 100000)
            add_random_token(&plain, &seed, 20);
        Source *content = source_from_buffer(&plain, "content");
        const DeflateSettings settings = {
            .level = level, .memory_level = 8, .flavour = FLAVOUR_INFO_ZIP};
        Error error;
        assert_true(deflate_write(content, settings, sink_to_buffer(&stream), NULL, &error));
        assert_int_equal(round_trip(content, &stream), 0);
        source_release(content);
        buffer_free(&stream);
    }
}

/* A block of any kind, whose codes were made for one token more than it has. */
static void add_odd_block(DeflateBlock *block, Buffer *plain, uint32_t tokens, bool is_last,
                          uint32_t *seed)
{
    const size_t start = plain->size;
    const uint32_t letters = 1 + random_below(seed, 256);
    while (block->count < tokens)
        deflate_block_add(block, add_random_token(plain, seed, letters));
    const uint32_t size = (uint32_t)(plain->size - start);
    BlockForm form;
    BlockUses uses;
    deflate_block_add(block, (DeflateToken){32768, 200});
    deflate_block_plan(block, false, size, &form, &uses);
    block->count--;
    form.kind = size > UINT16_MAX ? BLOCK_DYNAMIC : (BlockKind)random_below(seed, 3);
    form.header.lengths_sent = HEADER_SYMBOLS;
    deflate_block_put_start(block, &form, is_last);
    form.padding = block->pending_count % 8 != 0;
    deflate_block_put_body(block, &form, (const uint8_t *)buffer_text(plain) + start, size, true);
    if (is_last)
        deflate_block_pad(block, block->pending_count % 8 != 0);
    deflate_block_clear(block);
}

static void any_tokens_blocks_and_padding_come_back(void **state)
{
    (void)state;
    static const uint32_t long_blocks[] = {65536, 70000};
    for (uint32_t round = 0, seed = 2; round < 40; round++) {
        DeflateBlock block = {.tokens = memory_resize(NULL, 70001, sizeof(DeflateToken))};
        Buffer plain = {0};
        if (round < COUNT_OF(long_blocks))
            add_odd_block(&block, &plain, long_blocks[round], false, &seed);
        for (uint32_t left = 1 + random_below(&seed, 5); left-- > 0;)
            add_odd_block(&block, &plain, random_below(&seed, 1U << random_below(&seed, 12)),
                          left == 0, &seed);
        Source *content = source_from_buffer(&plain, "content");
        round_trip(content, &block.out);
        source_release(content);
        buffer_free(&block.out);
        memory_free(block.tokens);
    }
}

static void costly_corrections_are_not_found(void **state)
{
    (void)state;
    uint32_t seed = 3;
    DeflateBlock block = {.tokens = memory_resize(NULL, 70001, sizeof(DeflateToken))};
    Buffer plain = {0}, corrections = {0};
    add_odd_block(&block, &plain, 40000, true, &seed);
    const Deflated deflated = {.content = source_from_buffer(&plain, "content"),
                               .stream = source_from_buffer(&block.out, "stream"),
                               .most_bytes = 100};
    bool found = true;
    Error error;
    assert_true(reflate_describe(&deflated, &(Prediction){0}, &corrections, &found, NULL, &error));
    assert_false(found);
    assert_int_equal(corrections.size, 0);
    source_release(deflated.content);
    source_release(deflated.stream);
    memory_free(block.tokens);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(info_zip_needs_no_corrections),
                                       cmocka_unit_test(any_tokens_blocks_and_padding_come_back),
                                       cmocka_unit_test(costly_corrections_are_not_found)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
