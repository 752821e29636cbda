#include "studio/tree/reroot.h"

#include <string.h>

#include "core/io/path.h"

enum {
    MOST_LISTED = 10
};

static void list_folders(const Tree *tree, NodeId parent, Buffer *out)
{
    const Node *node = tree_node(tree, parent);
    size_t count = 0;
    for (NodeId child = node->first_child; child < node->first_child + node->child_count; child++) {
        if (tree_node(tree, child)->kind != NODE_FOLDER || ++count > MOST_LISTED)
            continue;
        buffer_append_text(out, count > 1 ? ", " : "the folders there are ");
        tree_path(tree, ROOT_NODE, child, out);
    }
    if (count > MOST_LISTED)
        buffer_printf(out, " and %zu more", count - MOST_LISTED);
    if (count == 0)
        buffer_append_text(out, node->child_count ? "there are only files" : "there is nothing");
}

static bool refuse_missing(const Tree *tree, NodeId parent, const char *name, Error *error)
{
    Buffer there = {0};
    list_folders(tree, parent, &there);
    if (tree_child(tree, parent, name, false) != NO_NODE)
        error_set(error, "%s: \"%s\" is no folder in the archive; %s", tree->path, name,
                  buffer_text(&there));
    else
        error_set(error, "%s: the archive has no folder \"%s\"; %s", tree->path, name,
                  buffer_text(&there));
    buffer_free(&there);
    return false;
}

static bool find_folder(const Tree *tree, const char *folder, NodeId *found, Error *error)
{
    char *parts = string_copy(folder);
    bool ok = true;
    *found = ROOT_NODE;
    for (char *rest = parts; ok && rest;) {
        const char *name = strsep(&rest, "/");
        const NodeId child = tree_child(tree, *found, name, true);
        ok = child != NO_NODE || refuse_missing(tree, *found, name, error);
        *found = child;
    }
    free(parts);
    return ok;
}

bool tree_reroot(Tree *tree, const char *folder, Error *error)
{
    NodeId top = ROOT_NODE;
    if (!find_folder(tree, folder, &top, error))
        return false;
    Node root = *tree_node(tree, ROOT_NODE);
    root.first_child = tree_node(tree, top)->first_child;
    root.child_count = tree_node(tree, top)->child_count;
    __typeof__(tree->nodes) kept = {0};
    array_push(&kept, root);
    for (NodeId parent = ROOT_NODE; parent < kept.count; parent++) {
        const NodeId first = kept.items[parent].first_child, first_kept = (NodeId)kept.count;
        for (NodeId child = first; child < first + kept.items[parent].child_count; child++) {
            Node node = *tree_node(tree, child);
            node.parent = parent;
            if (parent != ROOT_NODE || strcmp(tree_name(tree, child), PATH_STATE_FOLDER) != 0)
                array_push(&kept, node);
        }
        kept.items[parent].first_child = first_kept;
        kept.items[parent].child_count = (NodeId)kept.count - first_kept;
    }
    array_free(&tree->nodes);
    tree->nodes = kept;
    return true;
}
