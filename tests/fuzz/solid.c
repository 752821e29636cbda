/* tar and 7z as sides. Every member of what unpacks can be read. */
#include "studio/tree/solid.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    Error error;
    SolidFormat format = SOLID_NONE;
    Source *file = source_from_copy(bytes, size, "side");
    Tree *tree = tree_new("side", "/side");
    REQUIRE(solid_recognise(file, &format, &error));
    const bool unpacked = format != SOLID_NONE && solid_unpack(file, format, tree, NULL, &error);
    for (NodeId node = ROOT_NODE; unpacked && node < tree->nodes.count; node++) {
        Digest digest;
        REQUIRE(tree_node(tree, node)->kind == NODE_FOLDER ||
                tree_digest(tree, node, &digest, NULL, &error));
    }
    tree_free(tree);
    source_release(file);
    return 0;
}
