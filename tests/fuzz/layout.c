/*
 * Layout. Its checksum would stop random bytes at once, so the input is XORed onto a good one:
 * onto the description before that is packed or, if the first byte is odd, onto the whole file.
 */
#include "core/package/layout.h"
#include "core/package/member_map.h"
#include "core/package/prefixed.h"
#include "core/package/skeleton.h"
#include "studio/encode/layout_edits.h"
#include "studio/encode/layout_write.h"
#include "studio/encode/prefixed_compress.h"
#include "tests/fuzz/fuzz.h"

enum {
    PACKED_SIZE_AT = 16,
    HEADER_BYTES = 20
};

typedef struct {
    Package *old;
    Buffer prefix, description, layout;
} Sample;

static bool open_text(void *text, size_t index, Source **content, Error *error)
{
    (void)index, (void)error;
    *content = source_from_copy(text, strlen(text), "text");
    return true;
}

static Package *open_bytes(Buffer *bytes)
{
    Error error;
    Package *package = NULL;
    Source *source = source_from_buffer(bytes, "sample.zip");
    REQUIRE(package_open(source, &format_1_reading, NULL, &package, NULL, &error));
    source_release(source);
    return package;
}

static Package *compose(const Package *model, const Pick *picks, size_t count, char *text)
{
    Error error;
    Buffer bytes = {0};
    REQUIRE(package_compose(model, picks, count, (ContentOpener){open_text, text},
                            sink_to_buffer(&bytes), NULL, &error));
    return open_bytes(&bytes);
}

static char new_text[] = "new new new new new new new new";

static void make_sample(Sample *sample)
{
    static const uint8_t empty_zip[22] = {'P', 'K', 5, 6};
    Error error;
    Buffer bytes = {0};
    buffer_append(&bytes, empty_zip, sizeof empty_zip);
    Package *empty = open_bytes(&bytes);
    const Pick first[] = {{.name = "a", .replaced = true}, {.name = "b", .replaced = true}};
    sample->old = compose(empty, first, COUNT_OF(first), "old old old old old old old old");
    const Pick second[] = {{.package = sample->old}, {.name = "c", .replaced = true}};
    Package *target = compose(sample->old, second, COUNT_OF(second), new_text);
    MemberEdits edits = {0};
    REQUIRE(layout_find_edits(sample->old, target, &edits, NULL, &error));
    REQUIRE(layout_write(sample->old, target, &edits, true, sink_to_buffer(&sample->layout), NULL,
                         &error));
    REQUIRE(skeleton_write(sample->old, &sample->prefix, &error));
    const Buffer packed = {.bytes = sample->layout.bytes + HEADER_BYTES,
                           .size = sample->layout.size - HEADER_BYTES};
    REQUIRE(prefixed_decompress(&sample->prefix, &packed, MIB(1), &sample->description));
    array_free(&edits);
    package_free(target);
    package_free(empty);
}

/* The input starts with eight bytes for the target's size. */
static Buffer pack_description(const Sample *sample, const uint8_t *bytes, size_t size)
{
    Error error;
    const size_t for_header = MIN(size, 8);
    Buffer layout = {0},
           description = overlay(&sample->description, bytes + for_header, size - for_header);
    buffer_append(&layout, sample->layout.bytes, HEADER_BYTES);
    for (size_t i = 0; i < for_header; i++)
        layout.bytes[8 + i] ^= bytes[i];
    REQUIRE(prefixed_compress(&sample->prefix, &description, &layout, &error));
    binary_store_le(layout.bytes + PACKED_SIZE_AT, 4, layout.size - HEADER_BYTES);
    buffer_free(&description);
    return layout;
}

/* The input alters the map of a Layout of format 2. */
static void try_map(const Sample *sample, const uint8_t *bytes, size_t size)
{
    enum {
        MAP_AT = LAYOUT_MAGIC_BYTES + 1 + MAP_SIZE_BYTES
    };
    Error error;
    Buffer file = {0}, map = {0};
    REQUIRE(layout_write_map(sample->old, sink_to_buffer(&file), &error));
    const Buffer packed = {.bytes = file.bytes + MAP_AT, .size = file.size - MAP_AT};
    REQUIRE(prefixed_decompress(&(Buffer){0}, &packed, MIB(1), &map));
    Buffer altered = overlay(&map, bytes, size);
    buffer_truncate(&file, MAP_AT);
    REQUIRE(prefixed_compress(&(Buffer){0}, &altered, &file, &error));
    binary_store_le(file.bytes + MAP_AT - MAP_SIZE_BYTES, MAP_SIZE_BYTES, file.size - MAP_AT);
    buffer_append(&file, sample->layout.bytes, sample->layout.size);
    Source *source = source_from_buffer(&file, "layout"), *layout = NULL;
    Package *old = NULL;
    (void)!(member_map_open_base(source, sample->old->source, &old, NULL, &error) &&
            member_map_skip(source, &layout, &error) &&
            layout_rebuild(old, layout, (ContentOpener){open_text, new_text}, sink_to_nowhere(),
                           NULL, &error));
    package_free(old);
    source_release(layout);
    source_release(source);
    buffer_free(&altered);
    buffer_free(&map);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static Sample sample;
    if (size == 0)
        return 0;
    if (!sample.old)
        make_sample(&sample);
    try_map(&sample, bytes + 1, size - 1);
    Buffer altered = bytes[0] & 1 ? overlay(&sample.layout, bytes + 1, size - 1)
                                  : pack_description(&sample, bytes + 1, size - 1);
    Source *layout = source_from_buffer(&altered, "layout");
    Error error;
    Buffer rebuilt = {0};
    uint64_t promised = 0;
    if (layout_rebuild(sample.old, layout, (ContentOpener){open_text, new_text},
                       sink_to_buffer(&rebuilt), NULL, &error))
        REQUIRE(layout_target_size(layout, &promised, &error) && rebuilt.size == promised);
    buffer_free(&rebuilt);
    source_release(layout);
    return 0;
}
