/* For tests: writes zips in their many styles, independently of the code under test. */
#ifndef SHIPDIFF_TESTS_ZIP_MAKER_H
#define SHIPDIFF_TESTS_ZIP_MAKER_H

#include <glob.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

#include <cmocka.h>

#include "core/base/binary.h"
#include "core/io/path.h"
#include "core/package/package.h"

#define assert_ok(call, error)                                                                     \
    do {                                                                                           \
        if (!(call))                                                                               \
            fail_msg("%s", (error).message);                                                       \
    } while (0)

typedef struct {
    const char *name, *content;
    int level;    /* 0 stores it */
    int strategy; /* one that is not zlib's default stands for a foreign compressor */
    uint32_t mode, time;
} TestMember;

typedef struct {
    const char *stub, *comment, *before_directory, *junk;
    bool unadjusted, zip64, descriptors, descriptor_signatures, aligned;
} ZipStyle;

static inline void append_deflated(Buffer *out, const TestMember *member)
{
    z_stream stream = {.next_in = (const uint8_t *)member->content,
                       .avail_in = (uInt)strlen(member->content)};
    assert_int_equal(deflateInit2(&stream, member->level, Z_DEFLATED, -15, 8, member->strategy),
                     Z_OK);
    stream.avail_out = (uInt)deflateBound(&stream, stream.avail_in);
    stream.next_out = buffer_extend(out, stream.avail_out);
    assert_int_equal(deflate(&stream, Z_FINISH), Z_STREAM_END);
    buffer_truncate(out, out->size - stream.avail_out);
    deflateEnd(&stream);
}

/* Appends one number for each digit of `widths`. */
static inline void append_numbers(Buffer *out, const char *widths, const uint64_t *values)
{
    for (size_t i = 0; widths[i]; i++)
        binary_append_le(out, (size_t)(widths[i] - '0'), values[i]);
}

#define PACK(out, widths, ...) append_numbers(out, widths, (const uint64_t[]){__VA_ARGS__})

static inline void append_member(Buffer *zip, Buffer *directory, const TestMember *member,
                                 const ZipStyle *style, uint64_t offset)
{
    Buffer data = {0};
    if (member->level > 0)
        append_deflated(&data, member);
    else
        buffer_append_text(&data, member->content);
    const size_t size = strlen(member->content), name_size = strlen(member->name);
    const uint64_t crc = crc32_z(0, (const uint8_t *)member->content, size);
    const uint64_t flags = style->descriptors ? 8 : 0, method = member->level > 0 ? 8 : 0;
    const size_t padding = style->aligned ? -(zip->size + 30 + name_size) % 4 : 0;
    PACK(zip, "42224", 0x04034b50, 20, flags, method, member->time);
    PACK(zip, "444", flags ? 0 : crc, flags ? 0 : data.size, flags ? 0 : size);
    PACK(zip, "22", name_size, padding);
    buffer_append_text(zip, member->name);
    binary_append_le(zip, padding, 0);
    buffer_append(zip, data.bytes, data.size);
    if (style->descriptor_signatures)
        PACK(zip, "4", 0x08074b50);
    if (style->descriptors)
        PACK(zip, "444", crc, data.size, size);

    const uint64_t wide = style->zip64 ? UINT32_MAX : 0;
    PACK(directory, "4222244", 0x02014b50, member->mode ? 0x0314 : 0x0014, 20, flags, method,
         member->time, crc);
    PACK(directory, "442222244", data.size | wide, size | wide, name_size, wide ? 28 : 0, 0, 0, 0,
         member->mode << 16, offset | wide);
    buffer_append_text(directory, member->name);
    if (wide)
        PACK(directory, "22888", 1, 24, size, data.size, offset);
    buffer_free(&data);
}

static inline const char *or_empty(const char *text)
{
    return text ? text : "";
}

static inline Buffer make_zip(const TestMember *members, size_t count, ZipStyle style)
{
    Buffer zip = {0}, directory = {0};
    buffer_append_text(&zip, or_empty(style.stub));
    const size_t origin = style.unadjusted ? zip.size : 0;
    for (size_t i = 0; i < count; i++)
        append_member(&zip, &directory, &members[i], &style, zip.size - origin);
    buffer_append_text(&zip, or_empty(style.before_directory));
    const uint64_t start = zip.size - origin, wide = style.zip64 ? UINT32_MAX : 0;
    buffer_append(&zip, directory.bytes, directory.size);
    if (wide) {
        PACK(&zip, "482288888", 0x06064b50, 44, 45, 45, 0, count, count, directory.size, start);
        PACK(&zip, "4484", 0x07064b50, 0, start + directory.size, 1);
    }
    PACK(&zip, "4422442", 0x06054b50, 0, count | wide, count | wide, directory.size | wide,
         start | wide, strlen(or_empty(style.comment)));
    buffer_append_text(&zip, or_empty(style.comment));
    buffer_append_text(&zip, or_empty(style.junk));
    buffer_free(&directory);
    return zip;
}

/* Every style that must be understood; false past the last. */
static inline bool zip_style(size_t index, ZipStyle *style)
{
    static const ZipStyle styles[] = {
        {0},
        {.zip64 = true},
        {.descriptors = true},
        {.descriptors = true, .descriptor_signatures = true},
        {.stub = "#!/bin/sh\n", .comment = "a comment"},
        {.stub = "#!/bin/sh\n", .unadjusted = true},
        {.stub = "MZ", .unadjusted = true, .zip64 = true},
        {.before_directory = "APK Sig Block 42", .aligned = true},
        {.junk = "trailing junk"},
    };
    if (index < COUNT_OF(styles))
        *style = styles[index];
    return index < COUNT_OF(styles);
}

/* Takes over `zip`. NULL if it is refused. */
static inline Package *try_open(Buffer zip, Error *error)
{
    Source *source = source_from_buffer(&zip, "test.zip");
    Package *package = NULL;
    if (!package_open(source, &format_1_reading, NULL, &package, NULL, error))
        assert_int_equal(error->kind, ERROR_FORMAT);
    source_release(source);
    return package;
}

static inline Package *open_zip(Buffer zip)
{
    Error error;
    Package *package = try_open(zip, &error);
    if (!package) {
        print_error("%s\n", error.message);
        abort();
    }
    return package;
}

static inline Buffer read_all(Source *source)
{
    Buffer bytes = {0};
    Error error;
    assert_ok(source_copy(source, sink_to_buffer(&bytes), NULL, &error), error);
    return bytes;
}

/* Words that compress differently at each level. The caller frees them. */
static inline char *make_prose(uint32_t seed, size_t words)
{
    Buffer text = {0};
    for (size_t i = 0; i < words; i++) {
        seed = seed * 1664525 + 1013904223;
        buffer_printf(&text, "word%u ", (seed >> 16) % 97);
    }
    return buffer_take_text(&text);
}

typedef struct {
    ARRAY(Package *) packages;
} Samples;

static inline bool is_plain_sample(const char *path)
{
    static const char *const plain[] = {
        "cc-bzip2-zip.zip",
        "cc-lorem-ipsum-deflate64.zip",
        "go-dupdir.zip",
        "yauzl-sloppy-filenames.zip",
        "yauzl-traditional-encryption-and-compression.zip",
        "yauzl-unicode-path-extra-field.zip",
    };
    for (size_t i = 0; i < COUNT_OF(plain); i++)
        if (strcmp(path_leaf(path), plain[i]) == 0)
            return true;
    return false;
}

/* The real archives in $SHIPDIFF_SAMPLES/zips that must open. Skips the test without them. */
static inline Samples open_samples(void)
{
    Samples samples = {0};
    const char *folder = getenv("SHIPDIFF_SAMPLES");
    if (!folder || !*folder)
        skip();
    char *pattern = string_format("%s/zips/*.zip", folder);
    glob_t found;
    assert_int_equal(glob(pattern, 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        Source *source = NULL;
        Error error;
        assert_ok(source_open(found.gl_pathv[i], &source, &error), error);
        Package *package = try_open(read_all(source), &error);
        assert_int_equal(package == NULL, is_plain_sample(found.gl_pathv[i]));
        if (package)
            array_push(&samples.packages, package);
        source_release(source);
    }
    globfree(&found);
    free(pattern);
    return samples;
}

static inline void samples_free(Samples *samples)
{
    for (size_t i = 0; i < samples->packages.count; i++)
        package_free(samples->packages.items[i]);
    array_free(&samples->packages);
}

#endif
