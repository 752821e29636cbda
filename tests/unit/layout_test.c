#include "zip_maker.h"

#include "core/package/layout.h"
#include "core/package/prefixed.h"
#include "core/package/skeleton.h"
#include "studio/encode/layout_edits.h"
#include "studio/encode/layout_write.h"
#include "studio/encode/prefixed_compress.h"

enum {
    HEADER_BYTES = 20,
    VERSION_AT = 7,
    PACKED_SIZE_AT = 16,
    MANY = 2000,
};

typedef struct {
    const Package *old, *target;
    MemberEdits edits;
    Buffer layout;
} Update;

static Update make_update(const Package *old, const Package *target, bool recompress, unsigned jobs)
{
    Update update = {.old = old, .target = target};
    Work work = {.jobs = jobs};
    Error error;
    assert_ok(layout_find_edits(old, target, &update.edits, &work, &error), error);
    assert_ok(layout_write(old, target, &update.edits, recompress, sink_to_buffer(&update.layout),
                           &work, &error),
              error);
    return update;
}

static void update_free(Update *update)
{
    array_free(&update->edits);
    buffer_free(&update->layout);
}

static bool open_payload(void *context, size_t index, Source **content, Error *error)
{
    const Update *update = context;
    if (index >= update->edits.count || update->edits.items[index].new_member == NO_MEMBER)
        return error_format(error, "no such payload");
    *content = package_open_member(update->target, update->edits.items[index].new_member);
    return true;
}

static bool rebuild(Update *update, const Buffer *layout, Sink sink, Error *error)
{
    Source *source = source_from_copy(layout->bytes, layout->size, "layout");
    const bool ok = layout_rebuild(update->old, source, (ContentOpener){open_payload, update}, sink,
                                   NULL, error);
    source_release(source);
    return ok;
}

/* Asserts that the target comes back exactly. */
static size_t proved_layout_size(const Package *old, const Package *target, bool recompress)
{
    Update update = make_update(old, target, recompress, 1);
    Buffer rebuilt = {0}, expected = read_all(target->source);
    Error error;
    assert_ok(rebuild(&update, &update.layout, sink_to_buffer(&rebuilt), &error), error);
    assert_int_equal(rebuilt.size, expected.size);
    assert_memory_equal(rebuilt.bytes, expected.bytes, expected.size);
    const size_t size = update.layout.size;
    buffer_free(&rebuilt);
    buffer_free(&expected);
    update_free(&update);
    return size;
}

/* Between them, the two sides call for every kind of step. */
static Package *open_side(bool is_new, ZipStyle style)
{
    char *first = make_prose(1, 300), *second = make_prose(2, 300);
    const TestMember members[] = {
        {.name = "same", .content = first, .level = 6},
        {.name = is_new ? "added" : "deleted", .content = second},
        {.name = is_new ? "fresh/" : "gone/", .content = ""},
        {.name = "now stored", .content = first, .level = is_new ? 0 : 6},
        {.name = "now deflated", .content = first, .level = is_new ? 1 : 0},
        {.name = "foreign", .content = is_new ? second : first, .level = 6, .strategy = Z_RLE},
        {.name = "changed", .content = is_new ? second : first, .level = 9},
    };
    Package *package = open_zip(make_zip(members, COUNT_OF(members), style));
    free(first);
    free(second);
    return package;
}

static void lists_adds_then_deletes_then_replaces(void **state)
{
    (void)state;
    Package *old = open_side(false, (ZipStyle){0}), *target = open_side(true, (ZipStyle){0});
    Update update = make_update(old, target, true, 1);
    const MemberEdit expected[] = {{NO_MEMBER, 1}, {NO_MEMBER, 2}, {1, NO_MEMBER},
                                   {2, NO_MEMBER}, {6, 6},         {5, 5}};
    assert_int_equal(update.edits.count, COUNT_OF(expected));
    assert_memory_equal(update.edits.items, expected, sizeof expected);
    update_free(&update);
    package_free(old);
    package_free(target);
}

static void sees_a_change_that_keeps_size_and_crc(void **state)
{
    (void)state;
    const TestMember before = {.name = "a", .content = "plumless", .level = 6};
    const TestMember after = {.name = "a", .content = "buckeroo", .level = 6};
    Package *old = open_zip(make_zip(&before, 1, (ZipStyle){0}));
    Package *target = open_zip(make_zip(&after, 1, (ZipStyle){0}));
    assert_int_equal(old->members.items[0].stored.crc, target->members.items[0].stored.crc);
    Update update = make_update(old, target, true, 1);
    assert_int_equal(update.edits.count, 1);
    update_free(&update);
    package_free(old);
    package_free(target);
}

static void rebuilds_every_style_from_every_other(void **state)
{
    (void)state;
    ZipStyle old_style, new_style;
    for (size_t i = 0; zip_style(i, &old_style); i++) {
        for (size_t j = 0; zip_style(j, &new_style); j++) {
            Package *old = open_side(false, old_style), *target = open_side(true, new_style);
            assert_true(proved_layout_size(old, target, true) + 500 <
                        proved_layout_size(old, target, false));
            package_free(old);
            package_free(target);
        }
    }
}

static Package *open_many(size_t changed, uint32_t time, int level)
{
    TestMember *members = memory_zeroed(MANY, sizeof *members);
    Arena texts = {0};
    for (uint32_t i = 0; i < MANY; i++) {
        char *name = string_format("textures/set%u/%08x.tga", i / 100, i * 2654435761U);
        char *content = make_prose(i, i == changed ? 300 : 10 + i * 7 % 60);
        members[i] = (TestMember){.name = arena_copy(&texts, name),
                                  .content = arena_copy(&texts, content),
                                  .level = level,
                                  .time = time + i / 50};
        free(name);
        free(content);
    }
    Package *package = open_zip(make_zip(members, MANY, (ZipStyle){0}));
    arena_free(&texts);
    free(members);
    return package;
}

static void one_change_among_2000_costs_under_4_kb(void **state)
{
    (void)state;
    Package *old = open_many(MANY, 0x50210000, 6), *target = open_many(3, 0x50210000, 6);
    Package *restamped = open_many(3, 0x5a4c6b00, 6);
    const size_t size = proved_layout_size(old, target, true);
    print_message("# %zu bytes; %zu with every time changed\n", size,
                  proved_layout_size(old, restamped, true));
    assert_true(size < 4096);
    package_free(old);
    package_free(target);
    package_free(restamped);
}

static void is_the_same_at_any_thread_count(void **state)
{
    (void)state;
    Package *old = open_many(MANY, 0, 0), *target = open_many(3, 0, 2);
    Update one = make_update(old, target, true, 1), four = make_update(old, target, true, 4);
    assert_int_equal(one.layout.size, four.layout.size);
    assert_memory_equal(one.layout.bytes, four.layout.bytes, one.layout.size);
    update_free(&one);
    update_free(&four);
    package_free(old);
    package_free(target);
}

/* Flips bits of the description's byte `from_end`, under a good checksum. Empty past the start. */
static Buffer alter_description(const Update *update, size_t from_end, uint8_t bits)
{
    const Buffer *good = &update->layout;
    const Buffer packed = {.bytes = good->bytes + HEADER_BYTES,
                           .size = binary_load_le(good->bytes + PACKED_SIZE_AT, 4)};
    Buffer prefix = {0}, description = {0}, layout = {0};
    Error error;
    assert_ok(skeleton_write(update->old, &prefix, &error), error);
    assert_true(prefixed_decompress(&prefix, &packed, MIB(1), &description));
    if (from_end <= description.size) {
        description.bytes[description.size - from_end] ^= bits;
        buffer_append(&layout, good->bytes, HEADER_BYTES);
        assert_ok(prefixed_compress(&prefix, &description, &layout, &error), error);
        binary_store_le(layout.bytes + PACKED_SIZE_AT, 4, layout.size - HEADER_BYTES);
        buffer_append(&layout, packed.bytes + packed.size, good->size - HEADER_BYTES - packed.size);
    }
    buffer_free(&prefix);
    buffer_free(&description);
    return layout;
}

static void names_the_way_out_when_the_compressor_differs(void **state)
{
    (void)state;
    Package *old = open_side(false, (ZipStyle){0}), *target = open_side(true, (ZipStyle){0});
    Update update = make_update(old, target, true, 1);
    /* The last step ends in its memory level, here changed from 8 to 1, and its checksum. */
    const struct {
        size_t from_end;
        uint8_t bits;
    } changes[] = {{5, 8 ^ 1}, {1, 1}};
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        Buffer layout = alter_description(&update, changes[i].from_end, changes[i].bits);
        Error error;
        assert_false(rebuild(&update, &layout, sink_to_nowhere(), &error));
        assert_non_null(strstr(error.message, "--no-recompress"));
        buffer_free(&layout);
    }
    update_free(&update);
    package_free(old);
    package_free(target);
}

static void assert_refused(Update *update, const Buffer *layout, const char *cause)
{
    Error error;
    assert_false(rebuild(update, layout, sink_to_nowhere(), &error));
    assert_int_equal(error.kind, ERROR_FORMAT);
    assert_non_null(strstr(error.message, cause));
}

static void refuses_a_damaged_layout_or_another_base(void **state)
{
    (void)state;
    Package *old = open_side(false, (ZipStyle){0}), *target = open_side(true, (ZipStyle){0});
    Update update = make_update(old, target, true, 1);
    for (size_t size = 0; size < update.layout.size; size++)
        assert_refused(&update, &(Buffer){.bytes = update.layout.bytes, .size = size}, "damaged");
    update.old = target;
    assert_refused(&update, &update.layout, "not made for");
    update.layout.bytes[VERSION_AT] = 2;
    assert_refused(&update, &update.layout, "format 2");
    update_free(&update);
    package_free(old);
    package_free(target);
}

static void writes_the_stated_size_or_fails_whatever_the_description(void **state)
{
    (void)state;
    Package *old = open_side(false, (ZipStyle){0}), *target = open_side(true, (ZipStyle){0});
    Update update = make_update(old, target, true, 1);
    for (size_t i = 2;; i++) {
        Buffer layout = alter_description(&update, i / 2, i % 2 ? 0xff : 2), rebuilt = {0};
        if (layout.size == 0)
            break;
        Error error;
        if (rebuild(&update, &layout, sink_to_buffer(&rebuilt), &error))
            assert_int_equal(rebuilt.size, target->source->size);
        buffer_free(&layout);
        buffer_free(&rebuilt);
    }
    update_free(&update);
    package_free(old);
    package_free(target);
}

static void rebuilds_every_real_archive_from_every_other(void **state)
{
    (void)state;
    Samples samples = open_samples();
    for (size_t i = 0; i < samples.packages.count; i++)
        for (size_t j = 0; j < samples.packages.count; j++)
            proved_layout_size(samples.packages.items[i], samples.packages.items[j], true);
    samples_free(&samples);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_adds_then_deletes_then_replaces),
        cmocka_unit_test(sees_a_change_that_keeps_size_and_crc),
        cmocka_unit_test(rebuilds_every_style_from_every_other),
        cmocka_unit_test(one_change_among_2000_costs_under_4_kb),
        cmocka_unit_test(is_the_same_at_any_thread_count),
        cmocka_unit_test(names_the_way_out_when_the_compressor_differs),
        cmocka_unit_test(refuses_a_damaged_layout_or_another_base),
        cmocka_unit_test(writes_the_stated_size_or_fails_whatever_the_description),
        cmocka_unit_test(rebuilds_every_real_archive_from_every_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
