#include <lz4hc.h>

#include "core/base/arithmetic.h"
#include "core/base/limits.h"
#include "core/expand/description.h"
#include "core/expand/expand.h"
#include "core/expand/span_coder.h"
#include "core/io/file.h"
#include "core/split/span_choices.h"
#include "studio/encode/expansion.h"
#include "zip_maker.h"

#define BYTES_OF(text) text, sizeof(text) - 1

static const char *const marker =
    "a sentence that only the new side has, that only the new side has";

static bool open_buffer(void *buffers, size_t index, Source **content, Error *error)
{
    (void)error;
    const Buffer *buffer = (const Buffer *)buffers + index;
    *content = source_from_copy(buffer_text(buffer), buffer->size, "file");
    return true;
}

static FileList list_of(Buffer *buffers, size_t count)
{
    return (FileList){count, {open_buffer, buffers}, NULL};
}

static void assert_same(Source *left, Source *right)
{
    Error error;
    bool equal = false;
    assert_ok(source_equal(left, right, &equal, NULL, &error), error);
    assert_true(equal);
}

static void assert_collapses_to(Source *stream, const Buffer *files, size_t count)
{
    Error error;
    uint64_t offset = 0, skipped = 0;
    for (size_t i = 0; i < count; i++) {
        Buffer made = {0};
        assert_ok(expand_collapse(stream, &offset, sink_to_buffer(&made), NULL, &error), error);
        assert_ok(expand_skip(stream, &skipped, NULL, &error), error);
        assert_int_equal(skipped, offset);
        assert_int_equal(made.size, files[i].size);
        assert_memory_equal(buffer_text(&made), buffer_text(&files[i]), made.size);
        buffer_free(&made);
    }
    assert_int_equal(offset, stream->size);
}

/* Checks all that holds for any files, and returns the target stream. */
static Buffer round_trip_in(CompactFormat format, FileList bases, FileList targets, bool recompress)
{
    Error error;
    Expansion alone = {0}, threaded = {0};
    Source *again = NULL;
    assert_ok(expand_both(format, bases, targets, recompress, &alone, NULL, &error), error);
    assert_ok(
        expand_both(format, bases, targets, recompress, &threaded, &(Work){.jobs = 3}, &error),
        error);
    assert_same(alone.base, threaded.base);
    assert_same(alone.target, threaded.target);
    assert_ok(format == COMPACT_FORMAT_1
                  ? span_choices_expand(bases, &alone.span_choices, &again, NULL, &error)
                  : description_expand(bases, &alone.span_choices, &again, NULL, &error),
              error);
    assert_same(alone.base, again);
    assert_collapses_to(alone.target, targets.opener.context, targets.count);
    const Buffer stream = read_all(alone.target);
    source_release(again);
    expansion_free(&alone);
    expansion_free(&threaded);
    return stream;
}

/* Checks both formats, and returns format 1's target stream. */
static Buffer round_trip(FileList bases, FileList targets, bool recompress)
{
    Buffer second = round_trip_in(COMPACT_FORMAT_2, bases, targets, recompress);
    buffer_free(&second);
    return round_trip_in(COMPACT_FORMAT_1, bases, targets, recompress);
}

/* Frees the stream. */
static bool shows(Buffer stream, const char *text)
{
    const bool found = memmem(buffer_text(&stream), stream.size, text, strlen(text)) != NULL;
    buffer_free(&stream);
    return found;
}

/* Whether the marker lies open once the file, which this frees, is expanded against nothing. */
static bool opens(Buffer file)
{
    const bool found = shows(round_trip(list_of(NULL, 0), list_of(&file, 1), true), marker);
    buffer_free(&file);
    return found;
}

static Buffer copy_of(const void *bytes, size_t size)
{
    Buffer copy = {0};
    buffer_append(&copy, bytes, size);
    return copy;
}

static Buffer compressed(Buffer content, int window_bits, int strategy)
{
    z_stream stream = {.next_in = content.bytes, .avail_in = (uInt)content.size};
    assert_int_equal(deflateInit2(&stream, 9, Z_DEFLATED, window_bits, 8, strategy), Z_OK);
    Buffer out = {0};
    stream.avail_out = (uInt)deflateBound(&stream, content.size);
    stream.next_out = buffer_extend(&out, stream.avail_out);
    assert_int_equal(deflate(&stream, Z_FINISH), Z_STREAM_END);
    buffer_truncate(&out, stream.total_out);
    deflateEnd(&stream);
    buffer_free(&content);
    return out;
}

static Buffer gzipped(Buffer content)
{
    return compressed(content, 16 + MAX_WBITS, Z_DEFAULT_STRATEGY);
}

static Buffer marked_text(size_t size)
{
    Buffer text = {0};
    while (text.size < size)
        buffer_append_text(&text, marker);
    buffer_truncate(&text, size);
    return text;
}

static void append_be(Buffer *out, size_t width, uint64_t value)
{
    while (width-- > 0)
        buffer_append_byte(out, (uint8_t)(value >> (8 * width)));
}

static void append_chunk(Buffer *png, const char *type, const uint8_t *data, size_t size)
{
    append_be(png, 4, size);
    const size_t start = png->size;
    buffer_append_text(png, type);
    buffer_append(png, data, size);
    append_be(png, 4, crc32_z(0, png->bytes + start, png->size - start));
}

/* 13 by 11 grey pixels. The rows need not make sense, since nothing unfilters them. */
static Buffer make_png(bool interlaced, int window_bits, int strategy, size_t chunk_size)
{
    const uint8_t header[] = {0, 0, 0, 13, 0, 0, 0, 11, 8, 0, 0, 0, interlaced};
    Buffer png = copy_of(BYTES_OF("\x89PNG\r\n\x1a\n"));
    Buffer zlib = compressed(marked_text(13 * 11 + (interlaced ? 22 : 11)), window_bits, strategy);
    append_chunk(&png, "IHDR", header, sizeof header);
    for (size_t at = 0; at < zlib.size; at += chunk_size)
        append_chunk(&png, "IDAT", zlib.bytes + at, MIN(chunk_size, zlib.size - at));
    append_chunk(&png, "IEND", header, 0);
    buffer_free(&zlib);
    return png;
}

static Buffer make_bundle(int level)
{
    Buffer plain = marked_text(1000), directory = {0};
    char block[1100];
    const size_t size =
        (size_t)LZ4_compress_HC(buffer_text(&plain), block, (int)plain.size, sizeof block, level);
    memset(buffer_extend(&directory, 16), 0, 16);
    const uint64_t fields[][2] = {{4, 1}, {4, plain.size}, {4, size},       {2, 3},
                                  {4, 1}, {8, 0},          {8, plain.size}, {4, 0}};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        append_be(&directory, fields[i][0], fields[i][1]);
    buffer_append(&directory, BYTES_OF("node\0"));
    Buffer bundle = copy_of(BYTES_OF("UnityFS\0\0\0\0\0065.x.x\0002018.4.1f1\0"));
    append_be(&bundle, 8, bundle.size + 20 + directory.size + size);
    append_be(&bundle, 4, directory.size);
    append_be(&bundle, 4, directory.size);
    append_be(&bundle, 4, 0x40);
    buffer_append(&bundle, directory.bytes, directory.size);
    buffer_append(&bundle, block, size);
    buffer_free(&plain);
    buffer_free(&directory);
    return bundle;
}

static Buffer zip_with(const char *changed, ZipStyle style)
{
    const TestMember members[] = {
        {.name = "changed", .content = changed, .level = 9},
        {.name = "folder/", .content = ""},
        {.name = "kept", .content = "kept as it was, kept as it was", .level = 6},
        {.name = "stored", .content = changed + 1},
    };
    return make_zip(members, COUNT_OF(members), style);
}

static void plain_files_follow_each_other(void **state)
{
    (void)state;
    Buffer files[20] = {0};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        files[i] = marked_text(i * 40);
    assert_true(
        shows(round_trip(list_of(files, 9), list_of(files, COUNT_OF(files)), true), marker));
    assert_false(shows(round_trip(list_of(files, 9), list_of(NULL, 0), true), marker));
    for (size_t i = 0; i < COUNT_OF(files); i++)
        buffer_free(&files[i]);
}

static void only_changed_members_open(void **state)
{
    (void)state;
    ZipStyle style;
    for (size_t i = 0; zip_style(i, &style); i++) {
        Buffer old = zip_with("before", style), new = zip_with(marker, style);
        const FileList bases = list_of(&old, 1), targets = list_of(&new, 1);
        assert_true(shows(round_trip(bases, targets, true), marker));
        assert_false(shows(round_trip(bases, targets, true), "kept as it was, kept as it was"));
        assert_false(shows(round_trip(bases, targets, false), marker));
        buffer_free(&old);
        buffer_free(&new);
    }
}

static void a_changed_member_leaves_the_frame_as_it_was(void **state)
{
    (void)state;
    for (int descriptors = 0; descriptors < 2; descriptors++) {
        const ZipStyle style = {.descriptors = descriptors, .descriptor_signatures = descriptors};
        Buffer old = zip_with("before", style), new = zip_with(marker, style);
        Buffer there = round_trip(list_of(&old, 1), list_of(&new, 1), true);
        Buffer back = round_trip(list_of(&new, 1), list_of(&old, 1), true);
        const uint8_t *end = memmem(there.bytes, there.size, BYTES_OF("PK\5\6"));
        const size_t start = 1 + CHECK_BYTES;
        assert_non_null(end);
        assert_memory_equal(there.bytes + start, back.bytes + start,
                            (size_t)(end - there.bytes) - start);
        Buffer *all[] = {&old, &new, &there, &back};
        for (size_t i = 0; i < COUNT_OF(all); i++)
            buffer_free(all[i]);
    }
}

static void pixels_and_blocks_open(void **state)
{
    (void)state;
    assert_true(opens(make_png(false, 15, Z_FILTERED, 8192)));
    assert_true(opens(make_png(true, 9, Z_DEFAULT_STRATEGY, 7)));
    assert_true(opens(make_png(false, 12, Z_RLE, 1)));
    assert_true(opens(gzipped(make_png(false, 15, Z_FILTERED, 30))));
    assert_true(opens(make_bundle(12)));
    assert_true(opens(make_bundle(9)));
}

static void a_gzip_opens_behind_every_optional_field(void **state)
{
    (void)state;
    const size_t plain_header = 10;
    Buffer plain = gzipped(marked_text(900));
    Buffer file = copy_of(plain.bytes, plain_header);
    file.bytes[3] = 0x1e;
    buffer_append(&file, BYTES_OF("\2\0xxname\0comment\0cc"));
    buffer_append(&file, plain.bytes + plain_header, plain.size - plain_header);
    buffer_free(&plain);
    assert_true(opens(file));
}

static void what_cannot_be_made_again_stays_closed(void **state)
{
    (void)state;
    assert_false(opens(compressed(marked_text(900), 16 + MAX_WBITS, Z_HUFFMAN_ONLY)));
    Buffer twice = gzipped(marked_text(900)), second = gzipped(marked_text(900));
    buffer_append(&twice, second.bytes, second.size);
    buffer_free(&second);
    assert_false(opens(twice));
}

static void nesting_stops_at_the_limit(void **state)
{
    (void)state;
    Buffer file = marked_text(900);
    for (int depth = 0; depth < LIMIT_PACKAGE_NESTING; depth++)
        file = gzipped(file);
    assert_true(opens(copy_of(file.bytes, file.size)));
    assert_false(opens(gzipped(file)));
}

static void make_one_of_each(Buffer files[4])
{
    files[0] = zip_with(marker, (ZipStyle){0});
    files[1] = make_png(false, 15, Z_FILTERED, 30);
    files[2] = gzipped(marked_text(200));
    files[3] = make_bundle(9);
}

static void damaged_files_come_back_exactly(void **state)
{
    (void)state;
    Buffer files[4];
    make_one_of_each(files);
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        for (size_t at = 0; at < files[i].size; at += 3) {
            Buffer pair[] = {copy_of(files[i].bytes, at), copy_of(files[i].bytes, files[i].size)};
            pair[1].bytes[at] ^= 0x11;
            Buffer stream = round_trip(list_of(pair, 1), list_of(pair, 2), true);
            buffer_free(&stream);
            buffer_free(&pair[0]);
            buffer_free(&pair[1]);
        }
        buffer_free(&files[i]);
    }
}

static bool collapses(const Buffer *stream, size_t size, Error *error)
{
    Source *source = source_from_copy(stream->bytes, size, "stream");
    Buffer made = {0};
    uint64_t offset = 0, skipped = 0;
    const bool skips = expand_skip(source, &skipped, NULL, error);
    const bool ok = expand_collapse(source, &offset, sink_to_buffer(&made), NULL, error);
    assert_true(ok ? skips && skipped == offset : error->kind == ERROR_FORMAT);
    assert_true(made.size <= 16 * size);
    buffer_free(&made);
    source_release(source);
    return ok;
}

static void damage_streams(CompactFormat format)
{
    Buffer files[4];
    Error error;
    make_one_of_each(files);
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        Buffer stream = round_trip_in(format, list_of(NULL, 0), list_of(&files[i], 1), true);
        for (size_t at = 0; at < stream.size; at++) {
            assert_false(collapses(&stream, at, &error));
            for (unsigned flip = 1; flip < 256; flip = flip << 3 | 2) {
                stream.bytes[at] ^= (uint8_t)(flip * 5);
                collapses(&stream, stream.size, &error);
                stream.bytes[at] ^= (uint8_t)(flip * 5);
            }
        }
        buffer_free(&stream);
        buffer_free(&files[i]);
    }
}

static void damaged_streams_are_refused_or_bounded(void **state)
{
    (void)state;
    damage_streams(COMPACT_FORMAT_1);
    damage_streams(COMPACT_FORMAT_2);
}

static void another_compressor_is_named(void **state)
{
    (void)state;
    Error error;
    Buffer file = gzipped(marked_text(200));
    Buffer stream = round_trip(list_of(NULL, 0), list_of(&file, 1), true);
    uint8_t *tag = memchr(stream.bytes + 1 + CHECK_BYTES, TAG_DEFLATE | TAG_NEW_SETTINGS, 40);
    assert_non_null(tag);
    tag[1] = 0; /* the level */
    assert_false(collapses(&stream, stream.size, &error));
    assert_non_null(strstr(error.message, "--no-recompress"));
    buffer_free(&stream);
    buffer_free(&file);
}

static void damaged_span_choices_are_refused(void **state)
{
    (void)state;
    Buffer files[4];
    Error error;
    Expansion expansion = {0};
    make_one_of_each(files);
    const FileList bases = list_of(files, COUNT_OF(files));
    assert_ok(
        expand_both(COMPACT_FORMAT_1, bases, list_of(files + 1, 1), true, &expansion, NULL, &error),
        error);
    for (size_t at = 0; at < expansion.span_choices.size; at++) {
        Buffer variants[] = {copy_of(expansion.span_choices.bytes, at),
                             copy_of(expansion.span_choices.bytes, expansion.span_choices.size)};
        variants[1].bytes[at] ^= 0x40;
        for (size_t i = 0; i < COUNT_OF(variants); i++) {
            Source *base = NULL;
            assert_false(span_choices_expand(bases, &variants[i], &base, NULL, &error));
            assert_int_equal(error.kind, ERROR_FORMAT);
            buffer_free(&variants[i]);
        }
    }
    expansion_free(&expansion);
    for (size_t i = 0; i < COUNT_OF(files); i++)
        buffer_free(&files[i]);
}

static void samples_come_back_exactly(void **state)
{
    (void)state;
    const char *folder = getenv("SHIPDIFF_SAMPLES");
    if (!folder || !*folder)
        skip();
    char *pattern = string_format("%s/{zips,bundles,pck}/*.{zip,bundle,pck}", folder);
    glob_t paths;
    assert_int_equal(glob(pattern, GLOB_BRACE, NULL, &paths), 0);
    Buffer *files = memory_zeroed(paths.gl_pathc, sizeof *files);
    Error error;
    for (size_t i = 0; i < paths.gl_pathc; i++)
        assert_ok(file_read(paths.gl_pathv[i], MIB(64), &files[i], &error), error);
    Buffer stream = round_trip_in(COMPACT_FORMAT_1, list_of(files, paths.gl_pathc / 4),
                                  list_of(files, paths.gl_pathc), true);
    buffer_free(&stream);
    for (size_t i = 0; i < paths.gl_pathc; i++)
        buffer_free(&files[i]);
    free(files);
    globfree(&paths);
    free(pattern);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plain_files_follow_each_other),
        cmocka_unit_test(only_changed_members_open),
        cmocka_unit_test(a_changed_member_leaves_the_frame_as_it_was),
        cmocka_unit_test(pixels_and_blocks_open),
        cmocka_unit_test(a_gzip_opens_behind_every_optional_field),
        cmocka_unit_test(what_cannot_be_made_again_stays_closed),
        cmocka_unit_test(nesting_stops_at_the_limit),
        cmocka_unit_test(damaged_files_come_back_exactly),
        cmocka_unit_test(damaged_streams_are_refused_or_bounded),
        cmocka_unit_test(another_compressor_is_named),
        cmocka_unit_test(damaged_span_choices_are_refused),
        cmocka_unit_test(samples_come_back_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
