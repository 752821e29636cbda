#include "zip_maker.h"

#include "core/base/limits.h"
#include "studio/formats/formats.h"
#include "studio/tree/graft.h"

static const TestMember usual[] = {
    {.name = "bin/run", .content = "run run run run run run", .level = 6, .mode = 0100755},
    {.name = "a.txt", .content = "stored", .time = 0x12345678},
    {.name = "link", .content = "a.txt", .mode = 0120777},
    {.name = "empty/", .content = "", .mode = 040755},
};

static const Member *member_named(const Package *package, const char *name)
{
    const uint32_t member = package_find(package, name);
    assert_int_not_equal(member, NO_MEMBER);
    return &package->members.items[member];
}

static void assert_content(const Package *package, const char *name, const char *expected)
{
    Error error;
    assert_ok(
        stored_verify(package->source, &member_named(package, name)->stored, name, NULL, &error),
        error);
    Source *content = package_open_member(package, package_find(package, name));
    Buffer bytes = read_all(content);
    assert_string_equal(buffer_text(&bytes), expected);
    buffer_free(&bytes);
    source_release(content);
}

static void assert_usual_members(const Package *package)
{
    assert_int_equal(package->members.count, COUNT_OF(usual));
    for (size_t i = 0; i < COUNT_OF(usual); i++)
        assert_content(package, usual[i].name, usual[i].content);
    assert_true(member_named(package, "bin/run")->executable);
    assert_false(member_named(package, "bin/run")->mode_unknown);
    assert_true(member_named(package, "a.txt")->mode_unknown);
    assert_int_equal(member_named(package, "link")->kind, MEMBER_LINK);
    assert_int_equal(member_named(package, "empty/")->kind, MEMBER_FOLDER);
    assert_int_equal(package_find(package, "bin"), NO_MEMBER);
}

static bool open_text(void *text, size_t index, Source **content, Error *error)
{
    (void)index;
    (void)error;
    *content = source_from_copy(text, strlen(text), "new content");
    return true;
}

static Package *compose(const Package *model, const Pick *picks, size_t count, char *new_content)
{
    Buffer zip = {0};
    Error error;
    assert_ok(package_compose(model, picks, count, (ContentOpener){open_text, new_content},
                              sink_to_buffer(&zip), NULL, &error),
              error);
    return open_zip(zip);
}

static Package *compose_reversed(const Package *model)
{
    const size_t count = model->members.count;
    Pick *picks = memory_zeroed(count + 1, sizeof *picks);
    for (size_t i = 0; i < count; i++)
        picks[i] = (Pick){.package = model, .member = (uint32_t)(count - 1 - i)};
    Package *composed = compose(model, picks, count, "");
    free(picks);
    return composed;
}

static void reads_and_composes_every_style(void **state)
{
    (void)state;
    ZipStyle style;
    for (size_t i = 0; zip_style(i, &style); i++) {
        Package *package = open_zip(make_zip(usual, COUNT_OF(usual), style));
        Package *composed = compose_reversed(package);
        assert_usual_members(package);
        assert_usual_members(composed);
        assert_string_equal(composed->members.items[0].name, "empty/");
        Buffer bytes = read_all(composed->source);
        const char *stub = or_empty(style.stub), *comment = or_empty(style.comment);
        assert_memory_equal(bytes.bytes, stub, strlen(stub));
        assert_string_equal(buffer_text(&bytes) + bytes.size - strlen(comment), comment);
        if (style.aligned) {
            assert_int_equal(member_named(composed, "a.txt")->stored.offset % 4, 0);
            assert_int_equal(member_named(composed, "link")->stored.offset % 4, 0);
        }
        buffer_free(&bytes);
        package_free(package);
        package_free(composed);
    }
}

static void assert_refused(Buffer zip, const char *cause)
{
    Error error;
    assert_null(try_open(zip, &error));
    if (!strstr(error.message, cause))
        fail_msg("\"%s\" lacks \"%s\"", error.message, cause);
}

static void refuses_bad_names(void **state)
{
    (void)state;
    static const char *const cases[][4] = {
        {"a", "b", "a", "duplicate"},
        {"a", "a.b", "a/c", "file and a folder"},
        {"a", "a/", "b", "file and a folder"},
        {"a", "b", "../c", "leads out"},
        {"a", "b", "/c", "absolute"},
        {"a", "b", "c//", "empty"},
        {"a", "b", "", "empty"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const TestMember members[] = {{.name = cases[i][0], .content = ""},
                                      {.name = cases[i][1], .content = ""},
                                      {.name = cases[i][2], .content = ""}};
        assert_refused(make_zip(members, COUNT_OF(members), (ZipStyle){0}), cases[i][3]);
    }
}

static void refuses_what_it_does_not_understand(void **state)
{
    (void)state;
    Package *good = open_zip(make_zip(usual, COUNT_OF(usual), (ZipStyle){0}));
    const uint64_t record = good->members.items[0].record, end = good->source->size - 22;
    const struct {
        uint64_t position, width, value;
        const char *cause;
    } cases[] = {
        {record + 8, 2, 1, "encrypted"},
        {record + 8, 2, 0x20, "patch data"},
        {8, 2, 0, "another method"},
        {record + 34, 2, 1, "split"},
        {record + 10, 2, 12, "method 12"},
        {record + 20, 4, 40, "overlaps"},
        {record + 20, 4, 4000, "runs into the directory"},
        {record + 24, 4, 1U << 30, "unpacks past the limit"},
        {record + 42, 4, 1, "not where it should be"},
        {30, 1, 'x', "another name"},
        {end + 4, 2, 1, "split"},
        {end + 10, 2, 3, "does not match"},
        {end, 1, 0, "no directory"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Buffer zip = read_all(good->source);
        binary_store_le(zip.bytes + cases[i].position, cases[i].width, cases[i].value);
        assert_refused(zip, cases[i].cause);
    }
    char tar_padding[1025] = "";
    memset(tar_padding, ' ', sizeof tar_padding - 1);
    assert_refused(make_zip(usual, 1, (ZipStyle){.stub = "MZ", .junk = tar_padding}),
                   "not a package");
    assert_refused(make_zip(usual, 1, (ZipStyle){.stub = "PK\3\4", .unadjusted = true}),
                   "another archive");
    assert_refused(make_zip(&(TestMember){.name = "d/", .content = "x"}, 1, (ZipStyle){0}),
                   "has content");
    Buffer first_segment = make_zip(usual, 1, (ZipStyle){.stub = "PK\7\10"});
    buffer_truncate(&first_segment, 50);
    assert_refused(first_segment, "split");
    package_free(good);
}

static void charges_the_budget_only_when_it_opens(void **state)
{
    (void)state;
    Buffer zip = make_zip(usual, COUNT_OF(usual), (ZipStyle){0});
    Source *source = source_from_buffer(&zip, "test.zip");
    PackageBudget budget = {.members = 7, .content_bytes = 100};
    Package *package = NULL;
    Error error;
    assert_ok(package_open(source, &current_reading, &budget, &package, NULL, &error), error);
    package_free(package);
    assert_false(package_open(source, &current_reading, &budget, &package, NULL, &error));
    assert_non_null(strstr(error.message, "more members than the limit"));
    assert_int_equal(budget.members, 3);
    assert_int_equal(budget.content_bytes, 100 - 23 - 6 - 5);
    assert_int_equal(package_budget(&current_reading, 0).members, LIMIT_PACKAGE_MEMBERS);
    source_release(source);
}

/* Under the sanitizers, this is what shows a missing bounds check. */
static void opens_or_refuses_after_any_byte_changes(void **state)
{
    (void)state;
    ZipStyle style;
    size_t opened = 0, refused = 0;
    for (size_t i = 0; zip_style(i, &style); i++) {
        Buffer good = make_zip(usual, COUNT_OF(usual), style);
        for (size_t at = 0; at < good.size * 2; at++) {
            Buffer zip = {0};
            buffer_append(&zip, good.bytes, good.size);
            zip.bytes[at / 2] ^= at % 2 ? 0xff : 1;
            Error error;
            Package *package = try_open(zip, &error);
            *(package ? &opened : &refused) += 1;
            if (package)
                package_free(compose_reversed(package));
            package_free(package);
        }
        buffer_free(&good);
    }
    assert_true(opened > 0 && refused > 0);
}

static void composes_new_and_replaced_members(void **state)
{
    (void)state;
    Package *model = open_zip(make_zip(usual, COUNT_OF(usual), (ZipStyle){0}));
    const Pick picks[] = {{.package = model, .member = 0, .replaced = true},
                          {.package = model, .member = 1, .replaced = true},
                          {.name = "caf\xc3\xa9"},
                          {.name = "caf\xe9"},
                          {.name = "folder/"},
                          {.name = "a.txt"}};
    char *prose = make_prose(1, 500);
    Package *composed = compose(model, picks, 5, prose);
    const Member *members = composed->members.items;
    for (size_t i = 0; i < 4; i++)
        assert_content(composed, members[i].name, prose);
    assert_true(members[0].executable);
    assert_int_equal(members[0].stored.codec, CODEC_DEFLATE);
    assert_int_equal(members[1].stored.codec, CODEC_NONE);
    assert_int_equal(members[4].kind, MEMBER_FOLDER);
    Buffer bytes = read_all(composed->source);
    assert_int_equal(binary_load_le(bytes.bytes + members[1].record + 12, 4), usual[1].time);
    assert_int_equal(binary_load_le(bytes.bytes + members[2].record + 8, 2), 0x800);
    assert_int_equal(binary_load_le(bytes.bytes + members[3].record + 8, 2), 0);

    Error error;
    assert_false(package_compose(model, picks, COUNT_OF(picks), (ContentOpener){open_text, prose},
                                 sink_to_nowhere(), NULL, &error));
    assert_non_null(strstr(error.message, "duplicate name"));
    buffer_free(&bytes);
    free(prose);
    package_free(model);
    package_free(composed);
}

static void handles_more_than_65535_members(void **state)
{
    (void)state;
    const size_t count = 66000;
    TestMember *members = memory_zeroed(count, sizeof *members);
    Arena names = {0};
    for (size_t i = 0; i < count; i++) {
        char *name = string_format("%zu", i);
        members[i] = (TestMember){.name = arena_copy(&names, name), .content = "x"};
        free(name);
    }
    Package *wrapped = open_zip(make_zip(members, count, (ZipStyle){0}));
    Package *composed = compose_reversed(wrapped);
    assert_int_equal(composed->members.count, count);
    assert_content(composed, "65999", "x");
    Buffer bytes = read_all(composed->source);
    assert_memory_equal(bytes.bytes + bytes.size - 22 - 20, "PK\6\7", 4);
    buffer_free(&bytes);
    package_free(wrapped);
    package_free(composed);
    arena_free(&names);
    free(members);
}

#define HOLE_BYTES ((uint64_t)1 << 32)

/* A zip too large for memory: `rest`, with HOLE_BYTES zeros put in at `hole`. */
typedef struct {
    Buffer rest;
    uint64_t hole, written;
} Sparse;

static bool read_sparse(Source *source, uint64_t offset, void *bytes, size_t size, Error *error)
{
    (void)error;
    const Sparse *sparse = source->state;
    memset(bytes, 0, size);
    for (size_t i = 0; i < sparse->rest.size; i++) {
        const uint64_t at = i < sparse->hole ? i : i + HOLE_BYTES;
        if (at >= offset && at - offset < size)
            ((uint8_t *)bytes)[at - offset] = sparse->rest.bytes[i];
    }
    return true;
}

static bool write_sparse(void *state, const void *bytes, size_t size, Error *error)
{
    (void)error;
    Sparse *sparse = state;
    const uint64_t start = sparse->written;
    sparse->written += size;
    if (start >= sparse->hole && sparse->written <= sparse->hole + HOLE_BYTES)
        return true;
    for (size_t i = 0; i < size; i++)
        if (start + i < sparse->hole || start + i >= sparse->hole + HOLE_BYTES)
            buffer_append_byte(&sparse->rest, ((const uint8_t *)bytes)[i]);
    return true;
}

static void free_sparse(void *state)
{
    buffer_free(&((Sparse *)state)->rest);
}

static Package *open_sparse(Sparse *sparse)
{
    static const SourceType type = {read_sparse, free_sparse};
    Source *source = source_new(&type, sparse, sparse->rest.size + HOLE_BYTES, "large.zip");
    Package *package = NULL;
    Error error;
    assert_ok(package_open(source, &current_reading, NULL, &package, NULL, &error), error);
    source_release(source);
    return package;
}

static void composes_sizes_and_offsets_past_4_gib(void **state)
{
    (void)state;
    const TestMember members[] = {{.name = "a", .content = ""}, {.name = "b", .content = "last"}};
    Sparse old = {.rest = make_zip(members, 2, (ZipStyle){.zip64 = true}), .hole = 31};
    /* The sizes of a, the offset of b, and the offsets of the directory and of its end. */
    const size_t fields[] = {117, 125, 208, 264, 280};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        old.rest.bytes[fields[i] + 4] = 1;
    Package *model = open_sparse(&old);
    const Pick picks[] = {{.package = model, .member = 0}, {.package = model, .member = 1}};
    Sparse new = {.hole = 51};
    Error error;
    assert_ok(package_compose(model, picks, 2, (ContentOpener){0}, (Sink){write_sparse, &new}, NULL,
                              &error),
              error);
    Package *composed = open_sparse(&new);
    assert_int_equal(member_named(composed, "a")->stored.offset, new.hole);
    assert_int_equal(member_named(composed, "a")->stored.size, HOLE_BYTES);
    assert_content(composed, "b", "last");
    /* The local header asks for version 4.5, and has both sizes in its zip64 field. */
    Buffer local = {0};
    PACK(&local, "4222444422", 0x04034b50, 45, 0, 0, 0, 0, UINT32_MAX, UINT32_MAX, 1, 20);
    PACK(&local, "12288", 'a', 1, 16, HOLE_BYTES, HOLE_BYTES);
    assert_memory_equal(new.rest.bytes, local.bytes, local.size);
    buffer_free(&local);
    package_free(composed);
    package_free(model);
}

static void grafts_members_into_a_tree(void **state)
{
    (void)state;
    Package *package = open_zip(make_zip(usual, COUNT_OF(usual), (ZipStyle){0}));
    Tree *tree = tree_new("test.zip", "/test.zip");
    tree->package = source_retain(package->source);
    Error error;
    assert_ok(package_graft(package, tree, ROOT_NODE, &error), error);
    Source *content = NULL;
    assert_ok(tree_open_content(tree, tree_find(tree, "bin/run"), &content, &error), error);
    Buffer bytes = read_all(content);
    assert_string_equal(buffer_text(&bytes), usual[0].content);
    assert_int_equal(tree_node(tree, tree_find(tree, "empty"))->kind, NODE_FOLDER);
    buffer_free(&bytes);
    source_release(content);
    tree_free(tree);
    package_free(package);
}

static void composes_real_archives(void **state)
{
    (void)state;
    Samples samples = open_samples();
    for (size_t i = 0; i < samples.packages.count; i++) {
        const Package *sample = samples.packages.items[i];
        Package *composed = compose_reversed(sample);
        assert_int_equal(composed->members.count, sample->members.count);
        for (size_t j = 0; j < sample->members.count; j++) {
            const Member *before = &sample->members.items[j];
            const Member *after = member_named(composed, before->name);
            Error error;
            assert_int_equal(after->stored.crc, before->stored.crc);
            assert_int_equal(after->kind, before->kind);
            assert_ok(stored_verify(composed->source, &after->stored, after->name, NULL, &error),
                      error);
        }
        package_free(composed);
    }
    samples_free(&samples);
}

static bool format_1_takes(const char *name, size_t size)
{
    return !format_1_reading.name_fault(name, size);
}

static void format_1_keeps_its_names_and_limits(void **state)
{
    (void)state;
    const char *const taken[] = {"a", "...", ".a/b.", "..a", "a\\..\\b", "C:/nul", "\xff\n"};
    const char *const refused[] = {"", ".", "..", "/a", "a/", "./a", "a//b", "a/./b", "a/../b"};
    for (size_t i = 0; i < COUNT_OF(taken); i++)
        assert_true(format_1_takes(taken[i], strlen(taken[i])));
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_false(format_1_takes(refused[i], strlen(refused[i])));
    assert_false(format_1_takes("a\0b", 3));

    char name[4096];
    memset(name, 'a', sizeof name);
    assert_true(format_1_takes(name, 4095));
    assert_false(format_1_takes(name, 4096));
    for (size_t i = 1; i < sizeof name; i += 2)
        name[i] = '/';
    assert_true(format_1_takes(name, 2 * 1000 - 1));
    assert_false(format_1_takes(name, 2 * 1001 - 1));

    const PackageBudget budget = package_budget(&format_1_reading, 3);
    assert_int_equal(budget.members, 1000000);
    assert_int_equal(budget.content_bytes, MIB(512) + 300);
    assert_int_equal(format_1_reading.limits.frame_mib, 128);
    assert_int_equal(format_1_reading.limits.bundle_block_mib, 256);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(format_1_keeps_its_names_and_limits),
        cmocka_unit_test(reads_and_composes_every_style),
        cmocka_unit_test(refuses_bad_names),
        cmocka_unit_test(refuses_what_it_does_not_understand),
        cmocka_unit_test(charges_the_budget_only_when_it_opens),
        cmocka_unit_test(opens_or_refuses_after_any_byte_changes),
        cmocka_unit_test(composes_new_and_replaced_members),
        cmocka_unit_test(handles_more_than_65535_members),
        cmocka_unit_test(composes_sizes_and_offsets_past_4_gib),
        cmocka_unit_test(grafts_members_into_a_tree),
        cmocka_unit_test(composes_real_archives),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
