#include "studio/tree/tree.h"

#include <string.h>
#include <unistd.h>

#include "core/base/memory.h"
#include "core/io/path.h"
#include "studio/formats/formats.h"

/* A few long paths can imply a great many folders. A graft may add this many nodes, and no more. */
enum {
    GRAFT_NODES_PER_ITEM = 4,
    GRAFT_SPARE_NODES = 100000
};

/* The items beneath a node that is still to get its children, and the length of its path. */
typedef struct {
    NodeId node;
    size_t first, end, prefix;
} Pending;

typedef ARRAY(Pending) PendingList;

Tree *tree_new(const char *path, const char *real_path)
{
    Tree *tree = memory_zeroed(1, sizeof *tree);
    tree->path = string_copy(path);
    tree->real_path = string_copy(real_path);
    tree->folder = -1;
    tree->reading = &current_reading;
    buffer_append_byte(&tree->names, 0);
    array_push(&tree->nodes, (Node){.parent = NO_NODE, .kind = NODE_FOLDER});
    return tree;
}

void tree_free(Tree *tree)
{
    if (!tree)
        return;
    if (tree->folder >= 0)
        close(tree->folder);
    source_release(tree->package);
    streams_free(tree->streams);
    array_free(&tree->nodes);
    array_free(&tree->stored);
    array_free(&tree->listed);
    buffer_free(&tree->names);
    if (tree->supplier.close)
        tree->supplier.close(tree->supplier.context);
    free(tree->feed);
    free(tree->label);
    free(tree->real_path);
    free(tree->path);
    free(tree);
}

const char *tree_label(const Tree *tree)
{
    return tree->label ? tree->label : path_leaf(tree->real_path);
}

int tree_order_names(const char *left, bool left_is_folder, const char *right, bool right_is_folder)
{
    for (; *left && *left == *right; left++)
        right++;
    const int left_byte = !*left && left_is_folder ? '/' : (uint8_t)*left;
    const int right_byte = !*right && right_is_folder ? '/' : (uint8_t)*right;
    return left_byte - right_byte;
}

NodeId tree_child(const Tree *tree, NodeId parent, const char *name, bool is_folder)
{
    NodeId low = tree_node(tree, parent)->first_child;
    NodeId high = low + tree_node(tree, parent)->child_count;
    while (low < high) {
        const NodeId middle = low + (high - low) / 2;
        const int order = tree_order_names(
            tree_name(tree, middle), tree_node(tree, middle)->kind == NODE_FOLDER, name, is_folder);
        if (order == 0)
            return middle;
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return NO_NODE;
}

NodeId tree_find(const Tree *tree, const char *path)
{
    char *parts = string_copy(path);
    NodeId node = ROOT_NODE;
    for (char *rest = parts; rest && node != NO_NODE;) {
        const char *name = strsep(&rest, "/");
        const NodeId file = tree_child(tree, node, name, false);
        node = file != NO_NODE ? file : tree_child(tree, node, name, true);
    }
    free(parts);
    return node;
}

void tree_path(const Tree *tree, NodeId ancestor, NodeId node, Buffer *out)
{
    if (node == ancestor)
        return;
    const NodeId parent = tree_node(tree, node)->parent;
    if (parent != ancestor) {
        tree_path(tree, ancestor, parent, out);
        buffer_append_byte(out, '/');
    }
    buffer_append_text(out, tree_name(tree, node));
}

char *tree_full_path(const Tree *tree, NodeId node)
{
    Buffer path = {0};
    buffer_append_text(&path, tree->path);
    if (node != ROOT_NODE && path.size > 0 && path.bytes[path.size - 1] != '/')
        buffer_append_byte(&path, '/');
    tree_path(tree, ROOT_NODE, node, &path);
    return buffer_take_text(&path);
}

NodeId tree_append(Tree *tree, NodeId parent, const char *name, size_t name_size, Node node)
{
    const NodeId id = (NodeId)tree->nodes.count;
    node.name = (uint32_t)tree->names.size;
    node.parent = parent;
    node.first_child = node.child_count = 0;
    buffer_append(&tree->names, name, name_size);
    buffer_append_byte(&tree->names, 0);
    array_push(&tree->nodes, node);
    if (tree->nodes.items[parent].child_count++ == 0)
        tree->nodes.items[parent].first_child = id;
    return id;
}

Node tree_list(Tree *tree, NodeKind kind, Listed listed)
{
    const uint32_t index = (uint32_t)tree->listed.count;
    array_push(&tree->listed, listed);
    return (Node){.kind = (uint8_t)kind, .origin = ORIGIN_LISTED, .listed = index};
}

Node tree_list_link(Tree *tree, const char *target)
{
    const size_t size = strlen(target);
    Node node = tree_list(tree, NODE_LINK, (Listed){.target = (uint32_t)tree->names.size});
    node.size = size;
    buffer_append(&tree->names, target, size + 1);
    return node;
}

const Listed *tree_listed(const Tree *tree, NodeId id)
{
    const Node *node = tree_node(tree, id);
    return node->origin == ORIGIN_LISTED && node->kind != NODE_FOLDER
               ? &tree->listed.items[node->listed]
               : NULL;
}

static int order_items(const void *left, const void *right)
{
    return strcmp(((const TreeItem *)left)->path, ((const TreeItem *)right)->path);
}

static bool check_items(TreeItem *items, size_t count, Error *error)
{
    bool sorted = true;
    for (size_t i = 0; i < count; i++) {
        const char *path = items[i].path;
        const size_t size = strlen(path);
        if (!path_check(path, size - (size > 0 && path[size - 1] == '/'), error))
            return false;
        sorted = sorted && (i == 0 || order_items(&items[i - 1], &items[i]) < 0);
    }
    if (sorted)
        return true;
    qsort(items, count, sizeof *items, order_items);
    for (size_t i = 1; i < count; i++)
        if (order_items(&items[i - 1], &items[i]) == 0)
            return error_format(error, "the path \"%s\" is there twice", items[i].path);
    return true;
}

/* Adds the folder that items[first] lies in, and gives the end of the items that do too. */
static size_t graft_folder(Tree *tree, const TreeItem *items, Pending parent, size_t first,
                           size_t name_size, PendingList *pending)
{
    const char *path = items[first].path;
    const size_t prefix = parent.prefix + name_size + 1;
    size_t end = first + 1;
    while (end < parent.end &&
           strncmp(items[end].path + parent.prefix, path + parent.prefix, name_size + 1) == 0)
        end++;
    const Node folder = {.kind = NODE_FOLDER, .origin = items[first].node.origin};
    const NodeId node = tree_append(tree, parent.node, path + parent.prefix, name_size, folder);
    const bool has_own_item = path[prefix] == '\0';
    array_push(
        pending,
        (Pending){.node = node, .first = first + has_own_item, .end = end, .prefix = prefix});
    return end;
}

static bool graft_children(Tree *tree, const TreeItem *items, Pending parent, PendingList *pending,
                           Error *error)
{
    for (size_t i = parent.first; i < parent.end;) {
        const char *name = items[i].path + parent.prefix;
        const size_t size = strcspn(name, "/");
        if (name[size] == '\0') {
            tree_append(tree, parent.node, name, size, items[i++].node);
            continue;
        }
        const char *path = items[i].path;
        i = graft_folder(tree, items, parent, i, size, pending);
        const char *folder = tree_name(tree, (NodeId)tree->nodes.count - 1);
        if (tree_child(tree, parent.node, folder, false) != NO_NODE)
            return error_format(error, "\"%.*s\" is both a file and a folder",
                                (int)(parent.prefix + size), path);
    }
    return true;
}

bool tree_graft(Tree *tree, NodeId parent, TreeItem *items, size_t count, Error *error)
{
    const size_t nodes_before = tree->nodes.count, names_before = tree->names.size;
    const size_t most_nodes = nodes_before + GRAFT_NODES_PER_ITEM * count + GRAFT_SPARE_NODES;
    PendingList pending = {0};
    array_push(&pending, (Pending){.node = parent, .end = count});
    bool ok = check_items(items, count, error);
    for (size_t i = 0; ok && i < pending.count; i++)
        ok = graft_children(tree, items, pending.items[i], &pending, error) &&
             ((tree->nodes.count <= most_nodes && tree->names.size <= TREE_MOST_NAME_BYTES) ||
              error_format(error, "its paths imply too many folders"));
    array_free(&pending);
    if (!ok) {
        tree->nodes.count = nodes_before;
        tree->nodes.items[parent].child_count = 0;
        buffer_truncate(&tree->names, names_before);
    }
    return ok;
}
