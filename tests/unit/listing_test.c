#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <zstd.h>

#include <cmocka.h>

#include "core/base/binary.h"
#include "core/feed/pieces.h"
#include "core/feed/retired.h"

/* Frees `body`. */
static Source *wrap(const char *magic, uint8_t format, Buffer *body)
{
    Buffer object = {0};
    buffer_append_text(&object, magic);
    buffer_append_byte(&object, format);
    const size_t start = object.size, room = ZSTD_compressBound(body->size);
    const size_t size =
        ZSTD_compress(buffer_extend(&object, room), room, body->bytes, body->size, 1);
    buffer_truncate(&object, start + size);
    buffer_free(body);
    return source_from_buffer(&object, "object");
}

/* `fault` is a part of the message, or NULL if the listing is sound. */
static void expect(Source *object, const char *fault)
{
    Error error;
    Listing listing = {0};
    assert_int_equal(listing_read(object, &listing, &error), !fault);
    if (fault)
        assert_non_null(strstr(error.message, fault));
    listing_free(&listing);
    source_release(object);
}

static Source *two_links(uint8_t format, const char *first, const char *second)
{
    Buffer body = {0};
    buffer_append(&body, "\0\2", 2);
    buffer_append(&body, first, strlen(first) + 1);
    buffer_append(&body, second, strlen(second) + 1);
    buffer_append(&body, "\1x\0\1y", sizeof "\1x\0\1y");
    return wrap(LISTING_MAGIC, format, &body);
}

static void unsafe_paths_are_refused(void **state)
{
    (void)state;
    expect(two_links(1, "a", "b/c"), NULL);
    expect(two_links(1, "../a", "b"), "the path \"../a\"");
    expect(two_links(1, "/a", "b"), "the path \"/a\"");
    expect(two_links(1, ".Shipdiff/a", "b"), "shipdiff's own folder");
    expect(two_links(1, "a", "a/b"), "leads through");
    expect(two_links(1, "a", "a"), "named twice");
    expect(two_links(1, "b", "a"), "out of order");
    expect(two_links(2, "a", "b"), "has format 2");

    Error error;
    Buffer body = {0};
    Retired retired = {0};
    buffer_append(&body, "\1../a\0\1", 7);
    Source *object = wrap(RETIRED_MAGIC, 1, &body);
    assert_false(retired_read(object, &retired, &error));
    assert_non_null(strstr(error.message, "the path \"../a\""));
    retired_free(&retired);
    source_release(object);
}

/* A file of 10 bytes, in a block that stores 20 bytes as 15. */
static Source *one_file(uint8_t pack_size, uint8_t offset, size_t missing)
{
    static const uint8_t hash[DIGEST_BYTES];
    Buffer body = {0};
    buffer_append_byte(&body, 1);
    buffer_append(&body, hash, sizeof hash);
    buffer_append(&body, (uint8_t[]){pack_size, 1, 0, 15, 20}, 5);
    buffer_append(&body, hash, sizeof hash);
    buffer_append(&body, (uint8_t[]){1, 'a', 0, LISTED_FILE, 1, 10, 1, offset}, 8);
    buffer_append(&body, hash, sizeof hash - missing);
    return wrap(LISTING_MAGIC, 1, &body);
}

static void a_tiny_file_has_a_piece(void **state)
{
    (void)state;
    Buffer body = {0};
    buffer_append(&body, (uint8_t[]){0, 1, 'a', 0, LISTED_FILE | LISTED_TINY, 0}, 6);
    expect(wrap(LISTING_MAGIC, 1, &body), "cannot be a tiny file");
}

static void pieces_and_blocks_stay_within_bounds(void **state)
{
    (void)state;
    expect(one_file(15, 10, 0), NULL);
    expect(one_file(14, 10, 0), "outside its pack");
    expect(one_file(15, 11, 0), "outside its block");
    expect(one_file(15, 10, 1), "ends too early");
}

static Pieces cut_noise(size_t skipped)
{
    Buffer noise = {0};
    for (uint32_t i = 0; noise.size < MIB(3); i++) {
        uint8_t counter[4];
        binary_store_le(counter, sizeof counter, i);
        const Digest digest = digest_of_bytes(DIGEST_SHA256, counter, sizeof counter);
        buffer_append(&noise, digest.bytes, DIGEST_BYTES);
    }
    Error error;
    Pieces pieces = {0};
    Source *content = source_from_copy(noise.bytes + skipped, noise.size - skipped, "noise");
    assert_true(pieces_cut(content, &pieces, NULL, NULL, &error));
    source_release(content);
    buffer_free(&noise);
    return pieces;
}

/* The figures are from a script that follows shipdiff-feed(5). Feeds that exist depend on them. */
static void cuts_are_where_the_manual_says(void **state)
{
    (void)state;
    static const uint32_t first_sizes[] = {33583, 44904, 102080, 83074};
    Pieces pieces = cut_noise(0), shifted = cut_noise(1000);
    assert_int_equal(pieces.count, 49);
    for (size_t i = 0; i < COUNT_OF(first_sizes); i++)
        assert_int_equal(pieces.items[i].size, first_sizes[i]);
    assert_int_equal(shifted.count, pieces.count);
    for (size_t i = 1; i < pieces.count; i++)
        assert_int_equal(shifted.items[i].hash, pieces.items[i].hash);
    array_free(&pieces);
    array_free(&shifted);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unsafe_paths_are_refused),
        cmocka_unit_test(a_tiny_file_has_a_piece),
        cmocka_unit_test(pieces_and_blocks_stay_within_bounds),
        cmocka_unit_test(cuts_are_where_the_manual_says),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
