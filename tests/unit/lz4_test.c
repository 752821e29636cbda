#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <lz4hc.h>
#include <string.h>
#include <zlib.h>

#include "core/expand/lz4_sequences.h"
#include "core/expand/span_coder.h"

enum {
    PLAIN_LZ4 = 0,
    LARGE_BYTES = 70000,      /* more than a match reaches */
    IMITATED_LIBRARY = 10904, /* other versions may choose otherwise */
};

static uint32_t draw(uint32_t *seed, uint32_t limit)
{
    *seed = *seed * 1664525 + 1013904223;
    return (*seed >> 8) % limit;
}

/* Literals, runs and repeats, now and then a very long one. */
static Buffer make_plain(size_t size, uint32_t seed)
{
    Buffer plain = {0};
    while (plain.size < size) {
        const uint32_t kind = draw(&seed, 4), longest = draw(&seed, 500) ? 24 : 6000;
        const uint32_t distance = 1 + draw(&seed, (uint32_t)plain.size + 1);
        for (uint32_t left = 1 + draw(&seed, longest); left > 0; left--) {
            const bool repeats = kind > 1 && distance <= plain.size;
            buffer_append_byte(&plain, repeats     ? plain.bytes[plain.size - distance]
                                       : kind == 0 ? 0
                                                   : (uint8_t)draw(&seed, 12));
        }
    }
    buffer_truncate(&plain, size);
    return plain;
}

static Buffer library_block(const Buffer *plain, int level)
{
    Buffer block = {0};
    const int size = (int)plain->size, room = LZ4_compressBound(size);
    char *out = (char *)buffer_extend(&block, (size_t)room);
    const int made = level == PLAIN_LZ4
                         ? LZ4_compress_default(buffer_text(plain), out, size, room)
                         : LZ4_compress_HC(buffer_text(plain), out, size, room, level);
    buffer_truncate(&block, (size_t)made);
    return block;
}

static bool encode(const Buffer *plain, PackedSettings settings, const Buffer *detail,
                   Buffer *block)
{
    Error error;
    Source *content = source_from_copy(buffer_text(plain), plain->size, "plain");
    const bool ok =
        predicted_lz4_coder.encode(content, settings, detail, sink_to_buffer(block), NULL, &error);
    source_release(content);
    assert_true(ok || error.kind == ERROR_FORMAT);
    return ok;
}

/* The size of the corrections that give `block` back, or SIZE_MAX if it is left closed. */
static size_t cost_of(const Buffer *plain, const Buffer *block)
{
    Error error;
    Source *content = source_from_copy(buffer_text(plain), plain->size, "plain");
    Source *stored = source_from_copy(buffer_text(block), block->size, "block");
    PackedSettings settings = {0};
    Buffer detail = {0}, again = {0};
    bool found = false;
    assert_true(
        predicted_lz4_coder.describe(content, stored, &settings, &detail, &found, NULL, &error));
    if (found) {
        assert_true(encode(plain, settings, &detail, &again));
        assert_int_equal(again.size, block->size);
        assert_memory_equal(again.bytes, block->bytes, block->size);
    }
    const size_t cost = found ? detail.size : SIZE_MAX;
    source_release(content);
    source_release(stored);
    buffer_free(&detail);
    buffer_free(&again);
    return cost;
}

static void the_usual_compressors_need_no_corrections(void **state)
{
    (void)state;
    static const int levels[] = {PLAIN_LZ4, 4, 9, 12};
    static const size_t sizes[] = {0, 1, 12, 13, 14, 30, 300, 5000, LARGE_BYTES};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        Buffer plain = make_plain(sizes[i], (uint32_t)i);
        for (size_t j = 0; j < COUNT_OF(levels); j++) {
            Buffer block = library_block(&plain, levels[j]);
            const bool agrees = LZ4_versionNumber() == IMITATED_LIBRARY && sizeof(void *) == 8;
            assert_in_range(cost_of(&plain, &block), 0, agrees ? 0 : block.size);
            buffer_free(&block);
        }
        buffer_free(&plain);
    }
}

/* A block as no compressor makes it: some matches are dropped, and others cut at either end. */
static Buffer strange_block(const Buffer *plain, uint32_t seed)
{
    Buffer usual = library_block(plain, (int)(seed % 13)), block = {0};
    Lz4Matches matches = {0}, kept = {0};
    assert_true(lz4_sequences_read(plain, &usual, &matches));
    for (size_t i = 0; i < matches.count; i++) {
        Lz4Match match = matches.items[i];
        const uint32_t change = draw(&seed, 20);
        const int32_t cut = change < 2 ? (int32_t)draw(&seed, (uint32_t)match.length) : 0;
        match.start += change == 0 ? cut : 0;
        match.length -= cut;
        if (match.length >= LZ4_SHORTEST)
            array_push(&kept, match);
    }
    lz4_sequences_write(plain, &kept, &block);
    array_free(&matches);
    array_free(&kept);
    buffer_free(&usual);
    return block;
}

static void any_choice_of_matches_comes_back(void **state)
{
    (void)state;
    for (uint32_t seed = 0; seed < 26; seed++) {
        Buffer plain = make_plain(2000 + 100 * seed, seed), block = strange_block(&plain, seed);
        assert_in_range(cost_of(&plain, &block), 1, block.size / 4);
        buffer_free(&plain);
        buffer_free(&block);
    }
}

static void a_block_that_matches_cannot_describe_stays_closed(void **state)
{
    (void)state;
    Buffer plain = {0}, block = {0};
    buffer_append_text(&plain, "abc");
    buffer_append_text(&block, "\060abc");
    assert_int_equal(cost_of(&plain, &block), 0);
    block.bytes[0] |= 1; /* decoders ignore the last token's match length */
    assert_int_equal(cost_of(&plain, &block), SIZE_MAX);
    buffer_free(&plain);
    buffer_free(&block);
}

static void damage_is_refused_or_gives_a_block_of_the_same_content(void **state)
{
    (void)state;
    static const PackedSettings unknown[] = {{{0, 0}}, {{1, 16}}, {{4, 1}}, {{5, 0}}};
    Buffer plain = make_plain(600, 1), detail = {0}, block = {0};
    for (size_t i = 0; i < COUNT_OF(unknown); i++)
        assert_false(encode(&plain, unknown[i], &detail, &block));
    unsigned refused = 0;
    for (uint32_t seed = 1, round = 0; round < 200; round++) {
        char decoded[600];
        buffer_truncate(&detail, 0);
        buffer_truncate(&block, 0);
        for (uint32_t left = 1 + draw(&seed, 8); left > 0; left--)
            buffer_append_byte(&detail, (uint8_t)draw(&seed, 256));
        if (!encode(&plain, (PackedSettings){{2, 8}}, &detail, &block))
            refused++;
        else if (LZ4_decompress_safe(buffer_text(&block), decoded, (int)block.size, 600) == 600)
            assert_memory_equal(decoded, plain.bytes, plain.size);
    }
    assert_in_range(refused, 150, 200);
    buffer_free(&plain);
    buffer_free(&detail);
    buffer_free(&block);
}

/* Stored patches rely on every choice that the parsers make. */
static void the_predictions_never_change(void **state)
{
    (void)state;
    static const struct {
        PackedSettings settings;
        uint32_t crc;
    } frozen[] = {{{{1, 14}}, 0xc9d241f9}, {{{2, 8}}, 0x21b35f4b},  {{{2, 3}}, 0x37b556d0},
                  {{{3, 8}}, 0xe8bd5c5b},  {{{3, 15}}, 0x3bfca59f}, {{{4, 0}}, 0x11d6f550}};
    Buffer plain = make_plain(LARGE_BYTES, 7);
    for (size_t i = 0; i < COUNT_OF(frozen); i++) {
        Buffer block = {0};
        assert_true(encode(&plain, frozen[i].settings, &(Buffer){0}, &block));
        assert_int_equal(crc32(0, block.bytes, (uInt)block.size), frozen[i].crc);
        buffer_free(&block);
    }
    buffer_free(&plain);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_usual_compressors_need_no_corrections),
        cmocka_unit_test(any_choice_of_matches_comes_back),
        cmocka_unit_test(a_block_that_matches_cannot_describe_stays_closed),
        cmocka_unit_test(damage_is_refused_or_gives_a_block_of_the_same_content),
        cmocka_unit_test(the_predictions_never_change),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
