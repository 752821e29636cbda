/* The viewers of Unity's objects and streamed data, on every member of a bundle or file. */
#include "studio/audit/unity_links.h"
#include "studio/formats/formats.h"
#include "studio/tree/graft.h"
#include "studio/view/viewer.h"
#include "tests/fuzz/fuzz.h"

extern const Viewer unity_object_viewer, unity_stream_viewer;

static void try_viewer(const Viewer *viewer, const Subject *subject)
{
    if (!viewer->recognise(subject))
        return;
    Error error;
    Rendering sides[SIDE_COUNT] = {0};
    Buffer label = {0};
    REQUIRE((viewer->render(subject, &sides[SIDE_NEW], NULL, &error) &&
             viewer->relate(sides, NULL, &error)) ||
            error.kind == ERROR_FORMAT);
    if (viewer->label)
        REQUIRE(viewer->label(subject, &label, NULL, &error) || error.kind == ERROR_FORMAT);
    buffer_free(&label);
    rendering_free(&sides[SIDE_NEW]);
}

static void view_members(const Tree *tree)
{
    ViewCache *cache = view_cache_new();
    for (NodeId id = 0; id < tree->nodes.count; id++) {
        const Node *node = tree_node(tree, id);
        if (node->kind != NODE_FILE || !tree->stored.items[node->stored].wrapped)
            continue;
        const Subject subject = {.name = tree_name(tree, id),
                                 .tree = tree,
                                 .node = id,
                                 .is_object = true,
                                 .cache = cache};
        try_viewer(&unity_object_viewer, &subject);
        try_viewer(&unity_stream_viewer, &subject);
    }
    view_cache_free(cache);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    Error error;
    Tree *tree = tree_new("bundle", "/bundle");
    PackageBudget budget = {.members = 1000, .content_bytes = MIB(1)};
    Package *package = NULL;
    UnityLinks links = {0};
    tree->package = source_from_copy(bytes, size, "bundle");
    if (package_open(tree->package, &current_reading, &budget, &package, NULL, &error) &&
        package_graft(package, tree, ROOT_NODE, &error)) {
        view_members(tree);
        REQUIRE(unity_links_read(tree->package, &links, NULL, &error) ||
                error.kind == ERROR_FORMAT);
    }
    unity_links_free(&links);
    package_free(package);
    tree_free(tree);
    return 0;
}
