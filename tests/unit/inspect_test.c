/* Comparing words, bytes and pictures. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>
#include <sys/mman.h>

#include <cmocka.h>

#include "studio/inspect/byte_diff.h"
#include "studio/inspect/child.h"
#include "studio/inspect/picture_diff.h"
#include "studio/inspect/word_diff.h"

/* `expected` is the new line's changed parts, each followed by a bar. */
static void check_words(const char *old, const char *new, const char *expected)
{
    Spans spans[SIDE_COUNT] = {{0}};
    word_diff_compare((TextLine[]){{old, .size = strlen(old)}, {new, .size = strlen(new)}}, spans);
    Buffer found = {0};
    for (size_t i = 0; i < spans[SIDE_NEW].count; i++) {
        const Span span = spans[SIDE_NEW].items[i];
        buffer_printf(&found, "%.*s|", (int)(span.end - span.start), new + span.start);
    }
    assert_string_equal(buffer_text(&found), expected);
    buffer_free(&found);
    array_free(&spans[SIDE_OLD]);
    array_free(&spans[SIDE_NEW]);
}

static void whole_words_are_marked(void **state)
{
    (void)state;
    check_words("speed=10 range=5", "speed=12 range=55", "12|55|");
    check_words("café au lait", "cafè au lait", "cafè|");
    check_words("a b", "a", "");
    check_words("", "new", "new|");
}

static uint64_t find(ByteDiff *diff, uint64_t from, bool forwards)
{
    Error error;
    uint64_t found = 0;
    assert_true(byte_diff_find(diff, from, forwards, &found, NULL, &error));
    return found;
}

static void ranges_are_found_both_ways(void **state)
{
    (void)state;
    enum {
        SIZE = 3 << 20
    };
    static const uint64_t starts[] = {0, 65530, 2 << 20, SIZE};
    uint8_t *bytes = calloc(SIZE + 100, 1);
    ByteDiff diff = {.sides = {source_from_copy(bytes, SIZE, "old")}};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        bytes[starts[i]] = bytes[starts[i] + BYTE_DIFF_GAP] = 1;
    diff.sides[SIDE_NEW] = source_from_copy(bytes, SIZE + 100, "new");
    for (int sequential = 0; sequential < 2; sequential++) {
        const ByteDiff fresh = {.sides = {diff.sides[SIDE_OLD], diff.sides[SIDE_NEW]}};
        byte_diff_free(&diff);
        diff = fresh;
        diff.sides[SIDE_NEW]->sequential = sequential;
        for (size_t i = 0; i < COUNT_OF(starts); i++) {
            assert_int_equal(find(&diff, i > 0 ? starts[i - 1] + 1 : 0, true), starts[i]);
            assert_int_equal(find(&diff, starts[i], false), i > 0 ? starts[i - 1] : NO_OFFSET);
        }
        assert_int_equal(find(&diff, SIZE + 1, true), NO_OFFSET);
        assert_int_equal(find(&diff, SIZE + 50, false), SIZE);
    }
    source_release(diff.sides[SIDE_OLD]);
    source_release(diff.sides[SIDE_NEW]);
    byte_diff_free(&diff);
    free(bytes);
}

/* Opaque black, but for a first pixel of this blue. */
static Source *make_tga(uint8_t width, uint8_t height, uint8_t blue)
{
    Buffer file = {0};
    buffer_append(&file, (uint8_t[18]){[2] = 2, [12] = width, [14] = height, [16] = 24, 0x20}, 18);
    for (int i = 0; i < width * height; i++)
        buffer_append(&file, (uint8_t[3]){i == 0 ? blue : 0}, 3);
    return source_from_buffer(&file, "a.tga");
}

static void one_changed_pixel_survives_scaling(void **state)
{
    (void)state;
    Source *sides[] = {make_tga(200, 100, 0), make_tga(200, 101, 1)};
    PictureDiff diff = {0};
    Error error;
    Picture pictures[SIDE_COUNT] = {{0}};
    for (Side side = 0; side < SIDE_COUNT; side++)
        assert_true(picture_decode(sides[side], &pictures[side], NULL, &error));
    assert_true(
        picture_diff_compare(&pictures[SIDE_OLD], &pictures[SIDE_NEW], &diff, NULL, &error));
    assert_int_equal(diff.changed, 1 + 200);
    assert_int_equal(diff.total, 200 * 101);
    assert_true(picture_diff_sample(&diff, (Extent){4, 2}, 0, 0).changed);
    assert_false(picture_diff_sample(&diff, (Extent){4, 2}, 1, 0).changed);
    picture_diff_free(&diff);
    picture_free(&pictures[SIDE_OLD]);
    picture_free(&pictures[SIDE_NEW]);
    source_release(sides[SIDE_OLD]);
    source_release(sides[SIDE_NEW]);
}

static bool map_memory(const void *size, void *shared)
{
    (void)shared;
    return mmap(NULL, *(const size_t *)size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
                -1, 0) != MAP_FAILED;
}

static void a_decoders_memory_is_capped(void **state)
{
    (void)state;
    const size_t within = MIB(CHILD_MEMORY_MIB / 2), past = MIB(CHILD_MEMORY_MIB + 64);
    Error error;
    assert_true(child_run_decoder(map_memory, &within, NULL, NULL, &error));
    assert_false(child_run_decoder(map_memory, &past, NULL, NULL, &error));
    assert_int_equal(error.kind, ERROR_FORMAT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(whole_words_are_marked),
        cmocka_unit_test(ranges_are_found_both_ways),
        cmocka_unit_test(one_changed_pixel_survives_scaling),
        cmocka_unit_test(a_decoders_memory_is_capped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
