/*
 * Every package format. What opens can be read, listed, composed, and rebuilt byte for byte. The
 * proof of being repacked reads its frame, and that of a gzip file.
 */
#include "core/package/layout.h"
#include "studio/encode/layout_write.h"
#include "studio/explain/repacked.h"
#include "studio/formats/formats.h"
#include "studio/tree/graft.h"
#include "tests/fuzz/fuzz.h"

static bool open_nothing(void *context, size_t index, Source **content, Error *error)
{
    (void)context, (void)index, (void)content;
    return error_set(error, "no content was to be needed");
}

static bool members_are_sound(const Package *package)
{
    Error error;
    bool sound = true;
    for (uint32_t member = 0; member < package->members.count; member++) {
        Source *content = package_open_member(package, member);
        sound &= source_copy(content, sink_to_nowhere(), NULL, &error);
        source_release(content);
    }
    return sound;
}

static void check_rebuild(const Package *package, const Buffer *original)
{
    Error error;
    const MemberEdits none = {0};
    Buffer layout = {0}, rebuilt = {0};
    REQUIRE(layout_write(package, package, &none, true, sink_to_buffer(&layout), NULL, &error));
    Source *source = source_from_buffer(&layout, "layout");
    REQUIRE(layout_rebuild(package, source, (ContentOpener){open_nothing, NULL},
                           sink_to_buffer(&rebuilt), NULL, &error));
    REQUIRE(buffers_equal(&rebuilt, original));
    source_release(source);
    buffer_free(&rebuilt);
}

static void try_composing(const Package *package)
{
    Error error;
    const size_t count = package->members.count;
    Pick *picks = memory_zeroed(count, sizeof *picks);
    for (size_t i = 0; i < count; i++)
        picks[i] = (Pick){.package = package, .member = (uint32_t)(count - 1 - i)};
    (void)!package_compose(package, picks, count, (ContentOpener){open_nothing, NULL},
                           sink_to_nowhere(), NULL, &error);
    free(picks);
}

static void try_proving(Source *file, const PackageReading *reading)
{
    Error error;
    bool proved = false;
    REQUIRE(repacked_prove_package((Source *[]){file, file}, reading, &proved, NULL, &error) ||
            (!proved && error.kind == ERROR_FORMAT));
}

static void try_proving_gzip(const uint8_t *bytes, size_t size)
{
    Error error;
    bool proved = false;
    Source *file = source_from_copy(bytes, size, "gzip");
    REQUIRE(repacked_prove_gzip((Source *[]){file, file}, &proved, NULL, &error) ||
            (!proved && error.kind == ERROR_FORMAT));
    source_release(file);
}

static void try_reading(const uint8_t *bytes, size_t size, const PackageReading *reading)
{
    Error error;
    Source *source = source_from_copy(bytes, size, "package");
    PackageBudget budget = {.members = 1000, .content_bytes = MIB(1)};
    Package *package = NULL;
    if (package_open(source, reading, &budget, &package, NULL, &error)) {
        Tree *tree = tree_new("package", "/package");
        if (package_graft(package, tree, ROOT_NODE, &error) && members_are_sound(package) &&
            package->format->compose) {
            check_rebuild(package, &(Buffer){.bytes = (uint8_t *)bytes, .size = size});
            try_composing(package);
        }
        tree_free(tree);
        try_proving(source, reading);
    }
    package_free(package);
    source_release(source);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    try_reading(bytes, size, &format_1_reading);
    try_reading(bytes, size, &current_reading);
    try_proving_gzip(bytes, size);
    return 0;
}
