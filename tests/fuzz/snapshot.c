/* Snapshots. In what is accepted, every node can be found by a path that is safe. */
#include "studio/tree/snapshot.h"
#include "core/io/path.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    Error error;
    Source *source = source_from_copy(bytes, size, "snapshot");
    Tree *tree = tree_new("snapshot", "/snapshot");
    const bool accepted = snapshot_read(source, tree, &error);
    for (NodeId node = ROOT_NODE + 1; accepted && node < tree->nodes.count; node++) {
        Buffer path = {0};
        tree_path(tree, ROOT_NODE, node, &path);
        REQUIRE(!path_fault(buffer_text(&path), path.size) &&
                tree_find(tree, buffer_text(&path)) == node);
        buffer_free(&path);
    }
    snapshot_recognise(source);
    tree_free(tree);
    source_release(source);
    return 0;
}
