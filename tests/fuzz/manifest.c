/*
 * A compact patch's manifest, past its checksum and its compression: the input is a 16-bit size,
 * the columns unpacked, and the hashes. It is read as each format. What is accepted names only safe
 * paths and actions that exist.
 */
#include "core/base/binary.h"
#include "core/delta/stream.h"
#include "core/io/path.h"
#include "core/patch/compact.h"
#include "tests/fuzz/fuzz.h"

enum {
    HEADER_BYTES = 2
};

static bool is_safe(const char *path)
{
    return !path_fault(path, strlen(path)) && !path_is_within(path, PATH_STATE_FOLDER);
}

static void check_origins(const Patch *patch)
{
    const Actions *actions = &patch->script.actions;
    for (size_t i = 0; i < actions->count; i++) {
        const CompactOrigin *origin = &patch->compact->origins[i];
        REQUIRE(is_safe(actions->items[i].path) && origin->from <= FROM_NOWHERE);
        if (origin->from == FROM_OLD_FILE || origin->from == FROM_TWIN)
            REQUIRE(origin->action < actions->count);
        if (origin->from == FROM_TWIN)
            REQUIRE(compact_provenance(patch->compact, i) <= FROM_BASELESS_DELTA);
    }
    KnownFiles bases = compact_needed_bases(patch, NULL);
    for (size_t i = 0; i < bases.count; i++)
        REQUIRE(is_safe(bases.items[i].path));
    array_free(&bases);
    for (size_t i = 0; i < patch->script.required.count; i++)
        REQUIRE(is_safe(patch->script.required.items[i].path));
}

static void read_as(CompactFormat format, const Buffer *manifest)
{
    Error error;
    Compact compact = {.format = format};
    Patch patch = {.compact = &compact};
    if (compact_read_manifest(manifest, &patch.script, &compact, &error))
        check_origins(&patch);
    compact_clear(&compact);
    script_free(&patch.script);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (size < HEADER_BYTES)
        return 0;
    const size_t columns_size = MIN(binary_load_le(bytes, HEADER_BYTES), size - HEADER_BYTES);
    const size_t hashes_at = HEADER_BYTES + columns_size;
    Buffer columns = {0}, manifest = {0};
    buffer_append(&columns, bytes + HEADER_BYTES, columns_size);
    stream_pack(&columns, &manifest);
    buffer_append(&manifest, bytes + hashes_at, size - hashes_at);

    for (CompactFormat format = COMPACT_FORMAT_1; format <= COMPACT_FORMAT_NEWEST; format++)
        read_as(format, &manifest);
    buffer_free(&manifest);
    buffer_free(&columns);
    return 0;
}
