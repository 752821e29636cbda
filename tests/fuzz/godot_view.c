/* The viewers of Godot's files. What one cannot read is an ERROR_FORMAT. */
#include "studio/view/viewer.h"
#include "tests/fuzz/fuzz.h"

extern const Viewer godot_resource_viewer, godot_settings_viewer, godot_texture_viewer,
    godot_script_viewer, godot_import_viewer, godot_uids_viewer;

static void try_viewer(const Viewer *viewer, const Subject *subject)
{
    if (!viewer->recognise(subject))
        return;
    Error error;
    Rendering rendering = {0};
    Cosmetic cosmetic = COSMETIC_NONE;
    const Subject sides[SIDE_COUNT] = {*subject, *subject};
    REQUIRE(viewer->render(subject, &rendering, NULL, &error) || error.kind == ERROR_FORMAT);
    if (viewer->prove_cosmetic)
        REQUIRE(viewer->prove_cosmetic(sides, &cosmetic, NULL, &error) ||
                error.kind == ERROR_FORMAT);
    rendering_free(&rendering);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (size == 0)
        return 0;
    Subject subject = {.content = source_from_copy(bytes, size, "file"), .name = "a.import"};
    memcpy(subject.head, bytes, MIN(size, sizeof subject.head));
    try_viewer(&godot_resource_viewer, &subject);
    try_viewer(&godot_settings_viewer, &subject);
    try_viewer(&godot_texture_viewer, &subject);
    try_viewer(&godot_script_viewer, &subject);
    try_viewer(&godot_import_viewer, &subject);
    subject.name = "uid_cache.bin";
    try_viewer(&godot_uids_viewer, &subject);
    source_release(subject.content);
    return 0;
}
