#include "zip_maker.h"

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

static void finds_a_recipe_for_each_level(void **state)
{
    (void)state;
    for (int level = 1; level <= 9; level++) {
        Fixture fixture = deflate_prose(12000, level, Z_DEFAULT_STRATEGY);
        DeflateRecipe recipe = DEFLATE_USUAL;
        bool found = false;
        Buffer again = {0};
        Error error;
        assert_ok(
            deflate_find_recipe(fixture.content, fixture.compressed, &recipe, &found, NULL, &error),
            error);
        assert_true(found);
        assert_ok(deflate_write(fixture.content, recipe, sink_to_buffer(&again), NULL, &error),
                  error);
        Buffer expected = read_all(fixture.compressed);
        assert_int_equal(again.size, expected.size);
        assert_memory_equal(again.bytes, expected.bytes, expected.size);
        buffer_free(&again);
        buffer_free(&expected);
        fixture_free(&fixture);
    }
}

static void finds_no_recipe_for_a_foreign_compressor(void **state)
{
    (void)state;
    Fixture fixture = deflate_prose(2000, 6, Z_HUFFMAN_ONLY);
    DeflateRecipe recipe = {.level = 3, .memory_level = 9};
    bool found = true;
    Error error;
    assert_ok(
        deflate_find_recipe(fixture.content, fixture.compressed, &recipe, &found, NULL, &error),
        error);
    assert_false(found);
    assert_int_equal(recipe.level, 3);
    fixture_free(&fixture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_compressed_content_in_any_order),
        cmocka_unit_test(names_each_kind_of_damage),
        cmocka_unit_test(finds_a_recipe_for_each_level),
        cmocka_unit_test(finds_no_recipe_for_a_foreign_compressor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
