/* update.xml. What is accepted has only safe paths. */
#include "core/patch/script.h"
#include "core/io/path.h"
#include "tests/fuzz/fuzz.h"

static bool read_bytes(const void *bytes, size_t size, Script *script)
{
    Error error;
    Source *source = source_from_copy(bytes, size, "update.xml");
    const bool ok = script_read(source, script, &error);
    source_release(source);
    return ok;
}

static void check_paths(const Script *script)
{
    const PathIndex index = actions_index(&script->actions);
    for (size_t i = 0; i < script->actions.count; i++) {
        const Action *action = &script->actions.items[i];
        REQUIRE(!path_fault(action->path, strlen(action->path)));
        REQUIRE(!path_is_within(action->path, PATH_STATE_FOLDER));
        REQUIRE(!action->payload || !path_fault(action->payload, strlen(action->payload)));
        REQUIRE(index_find(&index, action->path, strlen(action->path)));
    }
    free(index.items);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    Script script = {0};
    if (read_bytes(bytes, size, &script))
        check_paths(&script);
    script_free(&script);
    return 0;
}
