#include "zip_maker.h"

#include "core/io/deflate.h"
#include "core/io/huffman.h"
#include "core/io/infozip.h"

typedef struct {
    char *text;
    Source *content, *compressed;
    Stored stored;
} Fixture;

static Fixture deflate_prose(size_t words, int level, int strategy)
{
    Fixture fixture = {.text = make_prose(1, words)};
    const size_t size = strlen(fixture.text);
    Buffer bytes = {0};
    append_deflated(&bytes,
                    &(TestMember){.content = fixture.text, .level = level, .strategy = strategy});
    fixture.stored = (Stored){.stored_size = bytes.size,
                              .size = size,
                              .crc = (uint32_t)crc32_z(0, (const uint8_t *)fixture.text, size),
                              .has_crc = true,
                              .codec = CODEC_DEFLATE};
    fixture.content = source_from_copy(fixture.text, size, "content");
    fixture.compressed = source_from_buffer(&bytes, "compressed");
    return fixture;
}

static void fixture_free(Fixture *fixture)
{
    free(fixture->text);
    source_release(fixture->content);
    source_release(fixture->compressed);
}

static void reads_compressed_content_in_any_order(void **state)
{
    (void)state;
    Fixture fixture = deflate_prose(40000, 6, Z_DEFAULT_STRATEGY);
    Source *content = stored_open(fixture.compressed, &fixture.stored, "member");
    assert_true(content->sequential);
    const uint64_t offsets[] = {0, 100, 150000, 7, content->size - 100, 32700};
    for (size_t i = 0; i < COUNT_OF(offsets); i++) {
        char bytes[100];
        Error error;
        assert_ok(source_read(content, offsets[i], bytes, sizeof bytes, &error), error);
        assert_memory_equal(bytes, fixture.text + offsets[i], sizeof bytes);
    }
    source_release(content);
    fixture_free(&fixture);
}

static void assert_damaged(Source *container, Stored stored, const char *cause)
{
    Error error;
    assert_false(stored_verify(container, &stored, "member", NULL, &error));
    assert_int_equal(error.kind, ERROR_FORMAT);
    assert_non_null(strstr(error.message, cause));
}

static void names_each_kind_of_damage(void **state)
{
    (void)state;
    Fixture fixture = deflate_prose(20000, 6, Z_DEFAULT_STRATEGY);
    const Stored good = fixture.stored;
    Error error;
    assert_ok(stored_verify(fixture.compressed, &good, "member", NULL, &error), error);
    Stored bad = good;
    bad.crc++;
    assert_damaged(fixture.compressed, bad, "CRC");
    bad.codec = CODEC_NONE;
    assert_damaged(fixture.content, bad, "CRC");
    bad = good;
    bad.size = good.size + 1;
    assert_damaged(fixture.compressed, bad, "shorter");
    bad.size = good.size - 1;
    assert_damaged(fixture.compressed, bad, "longer");
    bad.size = 0;
    assert_damaged(fixture.compressed, bad, "longer");
    bad = good;
    bad.stored_size /= 2;
    assert_damaged(fixture.compressed, bad, "cannot be decoded");
    fixture_free(&fixture);
}

static void finds_settings_for_each_level(void **state)
{
    (void)state;
    for (int level = 1; level <= 9; level++) {
        Fixture fixture = deflate_prose(12000, level, Z_DEFAULT_STRATEGY);
        DeflateSettings settings = DEFLATE_USUAL;
        bool found = false;
        Buffer again = {0};
        Error error;
        assert_ok(deflate_find_settings(fixture.content, fixture.compressed, &settings, &found,
                                        NULL, &error),
                  error);
        assert_true(found);
        assert_ok(deflate_write(fixture.content, settings, sink_to_buffer(&again), NULL, &error),
                  error);
        Buffer expected = read_all(fixture.compressed);
        assert_int_equal(again.size, expected.size);
        assert_memory_equal(again.bytes, expected.bytes, expected.size);
        buffer_free(&again);
        buffer_free(&expected);
        fixture_free(&fixture);
    }
}

static void finds_no_settings_for_a_foreign_compressor(void **state)
{
    (void)state;
    Fixture fixture = deflate_prose(2000, 6, Z_HUFFMAN_ONLY);
    DeflateSettings settings = {.level = 3, .memory_level = 9};
    bool found = true;
    Error error;
    assert_ok(
        deflate_find_settings(fixture.content, fixture.compressed, &settings, &found, NULL, &error),
        error);
    assert_false(found);
    assert_int_equal(settings.level, 3);
    fixture_free(&fixture);
}

/* Letters with long runs, then noise, then a small alphabet: each ends blocks in its own way. */
static Source *make_varied(size_t size)
{
    Buffer bytes = {0};
    for (uint32_t seed = 1; bytes.size < size;) {
        seed = seed * 1664525 + 1013904223;
        const uint8_t high = (uint8_t)(seed >> 24), low = (uint8_t)(seed >> 16);
        const size_t part = bytes.size / 70000, run = part == 0 && low % 8 == 0 ? 25 : 1;
        const int byte = part == 0 ? '@' + high % 16 : part == 1 ? high : high & low & 3;
        memset(buffer_extend(&bytes, run), byte, run);
    }
    buffer_truncate(&bytes, size);
    return source_from_buffer(&bytes, "varied");
}

static void assert_settings_are_found(Source *content, Buffer *bytes, DeflateSettings guess)
{
    Source *compressed = source_from_buffer(bytes, "compressed");
    DeflateSettings settings = guess;
    bool found = false, same = false;
    Error error;
    assert_ok(deflate_find_settings(content, compressed, &settings, &found, NULL, &error), error);
    assert_true(found);
    assert_int_equal(settings.window_bits, guess.window_bits);
    assert_ok(deflate_try_settings(content, compressed, settings, &same, NULL, &error), error);
    assert_true(same);
    source_release(compressed);
}

static void makes_and_finds_the_bytes_of_zip_and_gzip(void **state)
{
    (void)state;
    /* The size and CRC of what Zip 3.0 and gzip 1.12 make of make_varied(size). */
    static const struct {
        uint8_t flavour, level;
        uint32_t size, compressed_size, crc;
    } cases[] = {
        {FLAVOUR_INFO_ZIP, 1, 200000, 109630, 0xcdf35f5e},
        {FLAVOUR_INFO_ZIP, 3, 200000, 103063, 0xeb5200fa},
        {FLAVOUR_INFO_ZIP, 4, 200000, 103043, 0xc1e07990},
        {FLAVOUR_INFO_ZIP, 6, 200000, 100653, 0x275f3403},
        {FLAVOUR_INFO_ZIP, 9, 150000, 86814, 0x4be1602f},
        {FLAVOUR_INFO_ZIP, 6, 65500, 12375, 0x39b1a6f4},
        {FLAVOUR_GZIP, 2, 200000, 108684, 0x4f8f9b30},
        {FLAVOUR_GZIP, 6, 65500, 12461, 0xe18d326b},
        {FLAVOUR_GZIP, 9, 150000, 86814, 0x4be1602f},
        /* Ends near a multiple of 32 KiB, and more content than is held at once. */
        {FLAVOUR_INFO_ZIP, 1, 65275, 13538, 0x6717e097},
        {FLAVOUR_INFO_ZIP, 5, 65535, 12438, 0xfacc5a1f},
        {FLAVOUR_INFO_ZIP, 7, 65536, 12324, 0x7b7fa420},
        {FLAVOUR_INFO_ZIP, 8, 163700, 90589, 0xc7a0b12d},
        {FLAVOUR_INFO_ZIP, 2, 450000, 184721, 0xb3802d97},
        {FLAVOUR_GZIP, 1, 65400, 13615, 0x3617e5ad},
        {FLAVOUR_GZIP, 4, 65535, 13299, 0x538e01b5},
        {FLAVOUR_GZIP, 5, 65537, 12438, 0x4c5de4a6},
        {FLAVOUR_GZIP, 7, 163700, 90785, 0x118f4f21},
        {FLAVOUR_GZIP, 8, 196608, 99108, 0x9901b37a},
        {FLAVOUR_GZIP, 6, 450000, 166594, 0x54f3beb6},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const DeflateSettings settings = {
            .level = cases[i].level, .memory_level = 8, .flavour = cases[i].flavour};
        Source *content = make_varied(cases[i].size);
        Buffer bytes = {0};
        Error error;
        assert_ok(deflate_write(content, settings, sink_to_buffer(&bytes), NULL, &error), error);
        assert_int_equal(bytes.size, cases[i].compressed_size);
        assert_int_equal(crc32_z(0, bytes.bytes, bytes.size), cases[i].crc);
        assert_settings_are_found(content, &bytes, DEFLATE_USUAL);
        source_release(content);
    }
}

static void finds_info_zip_for_content_that_starts_as_noise(void **state)
{
    (void)state;
    Buffer noise = {0}, bytes = {0};
    for (uint32_t seed = 1; noise.size < 100000;) {
        seed = seed * 1664525 + 1013904223;
        buffer_append_byte(&noise, (uint8_t)(seed >> 24));
    }
    Source *content = source_from_buffer(&noise, "noise");
    const DeflateSettings settings = {.level = 6, .memory_level = 8, .flavour = FLAVOUR_INFO_ZIP};
    unsigned levels = 0;
    Error error;
    assert_ok(deflate_write(content, settings, sink_to_buffer(&bytes), NULL, &error), error);
    assert_int_equal(bytes.bytes[0], 0); /* a stored block, and not the last */
    Source *compressed = source_from_copy(bytes.bytes, bytes.size, "compressed");
    assert_ok(infozip_likely_levels(content, compressed, &levels, &error), error);
    assert_true(levels >> settings.level & 1);
    assert_settings_are_found(content, &bytes, DEFLATE_USUAL);
    source_release(compressed);
    source_release(content);
}

/* Released patches depend on these lengths. */
static void overlong_words_are_shortened_as_format_1_does(void **state)
{
    (void)state;
    static const uint32_t uses[] = {1, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144};
    static const uint8_t lengths[] = {7, 7, 7, 7, 7, 7, 7, 7, 4, 3, 2, 1};
    HuffmanCode code;
    huffman_build(&code, uses, COUNT_OF(uses), 7);
    assert_int_equal(code.count, COUNT_OF(lengths));
    assert_memory_equal(code.lengths, lengths, sizeof lengths);
}

static void every_flavour_compresses_the_shortest_contents(void **state)
{
    (void)state;
    for (size_t size = 0; size < 6; size++) {
        for (unsigned flavour = FLAVOUR_ZLIB; flavour <= FLAVOUR_GZIP; flavour++) {
            const DeflateSettings settings = {
                .level = 6, .memory_level = 8, .flavour = (uint8_t)flavour};
            Source *content = source_from_copy("aaaaa", size, "content");
            Buffer bytes = {0};
            Error error;
            assert_ok(deflate_write(content, settings, sink_to_buffer(&bytes), NULL, &error),
                      error);
            assert_settings_are_found(content, &bytes, DEFLATE_USUAL);
            source_release(content);
        }
    }
}

static void finds_other_strategies_in_the_guessed_window(void **state)
{
    (void)state;
    Source *content = make_varied(20000);
    for (unsigned strategy = STRATEGY_DEFAULT; strategy <= STRATEGY_RLE; strategy++) {
        const DeflateSettings settings = {
            .level = 9, .memory_level = 9, .strategy = (uint8_t)strategy, .window_bits = 10};
        Buffer bytes = {0};
        Error error;
        assert_ok(deflate_write(content, settings, sink_to_buffer(&bytes), NULL, &error), error);
        assert_settings_are_found(
            content, &bytes,
            (DeflateSettings){
                .level = 6, .memory_level = 8, .strategy = STRATEGY_FILTERED, .window_bits = 10});
    }
    source_release(content);
}

static void reads_only_settings_that_it_can_follow(void **state)
{
    (void)state;
    Source *content = source_from_copy("a", 1, "content");
    unsigned accepted = 0;
    for (unsigned number = 0; number <= UINT16_MAX; number++) {
        const uint8_t bytes[] = {(uint8_t)number, (uint8_t)(number >> 8)};
        Cursor cursor = {.bytes = bytes, .size = sizeof bytes};
        DeflateSettings settings;
        if (!deflate_settings_read(&cursor, &settings))
            continue;
        Buffer again = {0};
        Error error;
        deflate_settings_write(settings, &again);
        assert_int_equal(again.size, sizeof bytes);
        assert_memory_equal(again.bytes, bytes, sizeof bytes);
        assert_ok(deflate_write(content, settings, sink_to_nowhere(), NULL, &error), error);
        buffer_free(&again);
        accepted++;
    }
    /* Levels, memory levels and windows, by zlib's strategies and by the other flavours. */
    assert_int_equal(accepted, 10 * 9 * 9 * 4 + 9 * 9 * 2 * 2);
    source_release(content);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_compressed_content_in_any_order),
        cmocka_unit_test(names_each_kind_of_damage),
        cmocka_unit_test(finds_settings_for_each_level),
        cmocka_unit_test(finds_no_settings_for_a_foreign_compressor),
        cmocka_unit_test(makes_and_finds_the_bytes_of_zip_and_gzip),
        cmocka_unit_test(finds_info_zip_for_content_that_starts_as_noise),
        cmocka_unit_test(overlong_words_are_shortened_as_format_1_does),
        cmocka_unit_test(every_flavour_compresses_the_shortest_contents),
        cmocka_unit_test(finds_other_strategies_in_the_guessed_window),
        cmocka_unit_test(reads_only_settings_that_it_can_follow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
