#include <lz4.h>

#include "core/base/limits.h"
#include "core/io/file.h"
#include "core/io/libraries.h"
#include "studio/bundles/text_bundle.h"
#include "zip_maker.h"

enum {
    MOST_ASSETS = 16
};

/* The names, ids and contents in a bundle, read by other code than the product's. */
typedef struct {
    UnityProfile profile;
    TextBundle bundle;
    TextAsset assets[MOST_ASSETS];
    size_t block_count, stored_blocks;
    Arena strings;
} Parsed;

static uint64_t take_be(Cursor *cursor, size_t width)
{
    uint64_t value = 0;
    while (width-- > 0)
        value = value << 8 | cursor_le(cursor, 1);
    return value;
}

static void align(Cursor *cursor, size_t to)
{
    cursor->at += (to - cursor->at % to) % to;
}

static const char *take_terminated(Cursor *cursor)
{
    return (const char *)cursor_bytes(cursor, strlen((const char *)cursor->bytes + cursor->at) + 1);
}

static const char *take_string(Cursor *cursor, Arena *strings)
{
    const size_t size = cursor_le(cursor, 4);
    const char *text = arena_copy_bytes(strings, cursor_bytes(cursor, size), size);
    align(cursor, 4);
    return text;
}

static void take_block(Cursor *cursor, uint64_t plain, uint64_t stored, bool packed, Buffer *out)
{
    const char *bytes = (const char *)cursor_bytes(cursor, stored);
    assert_non_null(bytes);
    if (packed)
        assert_int_equal(
            LZ4_decompress_safe(bytes, (char *)buffer_extend(out, plain), (int)stored, (int)plain),
            plain);
    else
        buffer_append(out, bytes, plain);
}

static Buffer unpack_archive(const Buffer *archive, Parsed *parsed)
{
    Cursor in = {.bytes = archive->bytes, .size = archive->size};
    assert_string_equal(take_terminated(&in), "UnityFS");
    const uint64_t version = take_be(&in, 4);
    take_terminated(&in);
    Error error;
    assert_ok(unity_profile_find(take_terminated(&in), &parsed->profile, &error), error);
    assert_int_equal(take_be(&in, 8), archive->size);
    const uint64_t stored = take_be(&in, 4), plain = take_be(&in, 4), flags = take_be(&in, 4);
    align(&in, version >= 7 ? 16 : 1);
    Buffer directory = {0}, file = {0};
    take_block(&in, plain, stored, true, &directory);
    align(&in, flags & 0x200 ? 16 : 1);
    Cursor list = {.bytes = directory.bytes, .size = directory.size, .at = 16};
    parsed->block_count = take_be(&list, 4);
    for (size_t i = 0; i < parsed->block_count; i++) {
        const uint64_t size = take_be(&list, 4), packed = take_be(&list, 4),
                       kind = take_be(&list, 2);
        parsed->bundle.uncompressed = kind == 0x40;
        parsed->stored_blocks += kind == 0;
        take_block(&in, size, packed, kind == 3, &file);
    }
    assert_int_equal(in.at, in.size);
    list.at += 24;
    parsed->bundle.node_name = arena_copy(&parsed->strings, take_terminated(&list));
    buffer_free(&directory);
    return file;
}

/* Leaves `in` at the table of objects, and returns the offset of their data. */
static uint64_t skip_to_objects(Cursor *in, Parsed *parsed)
{
    const unsigned version = parsed->profile.layout.file_version;
    in->at = version >= 22 ? 32 : 12;
    const uint64_t data_offset = take_be(in, version >= 22 ? 8 : 4);
    in->at = version >= 22 ? 48 : 20;
    take_terminated(in);
    parsed->bundle.build_target = (int32_t)cursor_le(in, 4);
    in->at++;
    for (uint64_t types = cursor_le(in, 4); types > 0; types--) {
        in->at += 23;
        const uint64_t nodes = cursor_le(in, 4), names = cursor_le(in, 4);
        in->at += nodes * (version >= 19 ? 32 : 24) + names + (version >= 21 ? 4 : 0);
    }
    return data_offset;
}

static Cursor find_object(const Buffer *file, Parsed *parsed, int64_t id)
{
    Cursor in = {.bytes = file->bytes, .size = file->size};
    const uint64_t data_offset = skip_to_objects(&in, parsed);
    for (uint64_t count = cursor_le(&in, 4); count > 0; count--) {
        align(&in, 4);
        const int64_t found = (int64_t)cursor_le(&in, 8);
        const uint64_t offset = cursor_le(&in, parsed->profile.layout.file_version >= 22 ? 8 : 4);
        const uint64_t size = cursor_le(&in, 4);
        in.at += 4;
        if (found == id)
            return (Cursor){.bytes = file->bytes + data_offset + offset, .size = size};
    }
    fail_msg("no object %lld", (long long)id);
    return in;
}

static int64_t take_asset_info(Cursor *in, size_t *preload_index)
{
    *preload_index = cursor_le(in, 4);
    in->at += 8;
    return (int64_t)cursor_le(in, 8);
}

static void parse(const Buffer *archive, Parsed *parsed)
{
    *parsed = (Parsed){.bundle = {.profile = &parsed->profile, .assets = parsed->assets}};
    Buffer file = unpack_archive(archive, parsed);
    Cursor in = find_object(&file, parsed, BUNDLE_OBJECT_ID);
    parsed->bundle.object_name = take_string(&in, &parsed->strings);
    cursor_bytes(&in, 12 * cursor_le(&in, 4));
    parsed->bundle.asset_count = cursor_le(&in, 4);
    assert_in_range(parsed->bundle.asset_count, 1, MOST_ASSETS);
    for (size_t i = 0; i < parsed->bundle.asset_count; i++) {
        TextAsset *asset = &parsed->assets[i];
        asset->path = take_string(&in, &parsed->strings);
        asset->id = take_asset_info(&in, &asset->preload_index);
        Cursor object = find_object(&file, parsed, asset->id);
        asset->name = take_string(&object, &parsed->strings);
        const size_t size = cursor_le(&object, 4);
        asset->content = source_from_copy(cursor_bytes(&object, size), size, asset->name);
    }
    size_t main_index = 0;
    parsed->bundle.has_main_asset = take_asset_info(&in, &main_index) == parsed->assets[0].id;
    in.at += 4;
    parsed->bundle.name = take_string(&in, &parsed->strings);
    in.at += 8;
    /* The scriptable pipeline has its own path flags and node names; the writer derives others. */
    parsed->bundle.explicit_layout = cursor_le(&in, 4) != 0;
    if (parsed->bundle.explicit_layout)
        parsed->profile.layout.path_flags = 0;
    else
        parsed->bundle.node_name = NULL;
    buffer_free(&file);
}

static void parsed_free(Parsed *parsed)
{
    for (size_t i = 0; i < parsed->bundle.asset_count; i++)
        source_release(parsed->assets[i].content);
    arena_free(&parsed->strings);
}

static void reproduces_the_editors_bundle(void **state)
{
    const char *samples = getenv("SHIPDIFF_SAMPLES");
    if (!samples || !*samples)
        skip();
    char *path = string_format("%s/bundles/%s.bundle", samples, (const char *)*state);
    Buffer real = {0}, written = {0};
    Error error;
    assert_ok(file_read(path, MIB(1), &real, &error), error);
    Parsed parsed;
    parse(&real, &parsed);
    assert_ok(text_bundle_write(&parsed.bundle, sink_to_buffer(&written), NULL, &error), error);
    assert_int_equal(written.size, real.size);
    assert_memory_equal(written.bytes, real.bytes, real.size);
    parsed_free(&parsed);
    buffer_free(&real);
    buffer_free(&written);
    free(path);
}

/* Its first 256 KiB do not compress. */
static Source *make_content(size_t size)
{
    Buffer bytes = {0};
    for (uint64_t random = 1; bytes.size < size; random = random * 6364136223846793005U + 1)
        buffer_append_byte(&bytes, bytes.size < KIB(256) ? (uint8_t)(random >> 56) : 'x');
    return source_from_buffer(&bytes, "content");
}

static void check_round_trip(const char *version, size_t size, size_t blocks, size_t stored_blocks)
{
    Error error;
    UnityProfile profile;
    assert_ok(unity_profile_find(version, &profile, &error), error);
    const TextAsset asset = {"Pet", "assets/pet.bin", 2, make_content(size), 0};
    const TextBundle bundle = {.profile = &profile,
                               .build_target = 13,
                               .name = "pet",
                               .assets = &asset,
                               .asset_count = 1,
                               .has_main_asset = true};
    Buffer written = {0};
    assert_ok(text_bundle_write(&bundle, sink_to_buffer(&written), NULL, &error), error);
    Parsed parsed;
    parse(&written, &parsed);
    bool equal = false;
    assert_ok(source_equal(parsed.assets[0].content, asset.content, &equal, NULL, &error), error);
    assert_true(equal);
    assert_true(parsed.bundle.has_main_asset);
    assert_int_equal(parsed.bundle.build_target, 13);
    assert_int_equal(parsed.block_count, blocks);
    assert_int_equal(parsed.stored_blocks, stored_blocks);
    parsed_free(&parsed);
    buffer_free(&written);
    source_release(asset.content);
}

static void holds_any_content_in_each_layout(void **state)
{
    (void)state;
    const char *const versions[] = {"2017.4", "2019.3", NULL, "2021.3.8", "2022.3", "6000.0"};
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        for (size_t size = 0; size <= 4; size++)
            check_round_trip(versions[i], size, 1, 0);
        check_round_trip(versions[i], KIB(300) + 1, 3, 1);
    }
}

static void states_the_clients_version_or_an_older_one(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {NULL, "2019.4.24f1"},
        {"2019.4", "2019.4.24f1"},
        {"2019.4.3f1", "2019.3.13f1"},
        {"2019.2", "2018.4.0f1"},
        {"2022.3", "2022.3.0f1"},
        {"2022.3.10", "2022.3.10f1"},
        {"2020.3.2f1c1", "2020.3.2f1c1"},
        {"6000.0", "6000.0.0f1"},
        {"6000.2.1f1", "6000.0.0f1"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Error error;
        UnityProfile profile;
        assert_ok(unity_profile_find(cases[i][0], &profile, &error), error);
        assert_string_equal(profile.version, cases[i][1]);
    }
}

static void says_why_a_version_is_refused(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {"5.2", "cannot load UnityFS"},    {"5.6.7f1", "2017.4 and later"},
        {"2017.3", "2017.4 and later"},    {"2022", "not a Unity version"},
        {"2030.1", "not a Unity version"}, {"2022.3.x", "not a Unity version"},
        {"", "not a Unity version"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Error error;
        UnityProfile profile;
        assert_false(unity_profile_find(cases[i][0], &profile, &error));
        assert_non_null(strstr(error.message, cases[i][1]));
    }
}

static void refuses_more_than_a_text_asset_holds(void **state)
{
    (void)state;
    Error error;
    assert_true(text_bundle_check_size("film", MIB(LIMIT_TEXT_ASSET_MIB), &error));
    assert_false(text_bundle_check_size("film", MIB(LIMIT_TEXT_ASSET_MIB) + 1, &error));
    assert_non_null(strstr(error.message, "film: larger than"));
}

#define SAMPLE(file)                                                                               \
    {                                                                                              \
        .name = "reproduces " file, .test_func = reproduces_the_editors_bundle,                    \
        .initial_state = (file)                                                                    \
    }

int main(void)
{
    libraries_start();
    const struct CMUnitTest tests[] = {
        SAMPLE("u2019.3-lz4hc-text"),
        SAMPLE("u2020.3-raw-text-old"),
        SAMPLE("u2021.3-raw-text-new"),
        SAMPLE("u2022.3-lz4hc-13texts-old"),
        SAMPLE("u2022.3-lz4hc-13texts-new"),
        cmocka_unit_test(holds_any_content_in_each_layout),
        cmocka_unit_test(states_the_clients_version_or_an_older_one),
        cmocka_unit_test(says_why_a_version_is_refused),
        cmocka_unit_test(refuses_more_than_a_text_asset_holds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
