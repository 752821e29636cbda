/* Reaching a node's bytes, wherever they are. */
#include <string.h>

#include "base/limits.h"
#include "base/memory.h"
#include "tree/disk.h"
#include "tree/tree.h"

NodeId tree_container(const Tree *tree, NodeId node)
{
    do
        node = tree_node(tree, node)->parent;
    while (node != ROOT_NODE && tree_node(tree, node)->kind == NODE_FOLDER);
    return node;
}

Source *tree_open_member(const Tree *tree, NodeId node, Source *container)
{
    char *name = tree_full_path(tree, node);
    Source *content =
        stored_open(container, &tree->stored.items[tree_node(tree, node)->stored], name);
    free(name);
    return content;
}

bool tree_open_content(const Tree *tree, NodeId node, Source **content, Error *error)
{
    if (node == ROOT_NODE && tree->package) {
        *content = source_retain(tree->package);
        return true;
    }
    if (tree_node(tree, node)->origin == ORIGIN_DISK)
        return disk_reopen(tree, node, content, error);
    Source *container = NULL;
    if (!tree_open_content(tree, tree_container(tree, node), &container, error))
        return false;
    *content = tree_open_member(tree, node, container);
    source_release(container);
    return true;
}

bool tree_digest(const Tree *tree, NodeId node, Digest *digest, Work *work, Error *error)
{
    Source *content = NULL;
    const bool ok = tree_open_content(tree, node, &content, error) &&
                    digest_of_source(DIGEST_SHA256, content, digest, work, error);
    source_release(content);
    return ok;
}

bool tree_read_link(const Tree *tree, NodeId node, Buffer *target, Error *error)
{
    Source *content = NULL;
    if (!tree_open_content(tree, node, &content, error))
        return false;
    const bool fits = content->size > 0 && content->size <= LIMIT_PATH_BYTES;
    bool ok = !fits || source_append(content, 0, content->size, target, error);
    if (ok && (!fits || strlen(buffer_text(target)) != target->size))
        ok = error_set(error, "%s: no symlink can have this target", content->name);
    source_release(content);
    return ok;
}
