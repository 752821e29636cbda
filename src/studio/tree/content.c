/* Reaching a node's bytes, wherever they are. */
#include <string.h>

#include "core/base/limits.h"
#include "core/base/memory.h"
#include "studio/tree/disk.h"
#include "studio/tree/tree.h"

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

bool tree_has_bytes(const Tree *tree, NodeId node)
{
    while (tree_node(tree, node)->origin == ORIGIN_PACKAGE)
        node = tree_container(tree, node);
    const Listed *listed = tree_listed(tree, node);
    return !listed || listed->supplied || tree_node(tree, node)->kind == NODE_LINK;
}

static bool open_listed(const Tree *tree, NodeId id, const Listed *listed, Source **content,
                        Error *error)
{
    if (listed->supplied)
        return tree->supplier.open(tree->supplier.context, id, content, error);
    const Node *node = tree_node(tree, id);
    Buffer path = {0};
    tree_path(tree, ROOT_NODE, id, &path);
    if (node->kind == NODE_LINK)
        *content =
            source_from_copy(tree->names.bytes + listed->target, node->size, buffer_text(&path));
    else
        error_set(error, "%s: no bytes on this side: %s holds only its hash", buffer_text(&path),
                  tree->path);
    buffer_free(&path);
    return node->kind == NODE_LINK;
}

/* The file is opened even if its stream is at hand, to find out whether it has changed. */
static bool open_container(const Tree *tree, NodeId member, Source **container, Error *error)
{
    const NodeId package = tree_container(tree, member);
    if (!tree->stored.items[tree_node(tree, member)->stored].wrapped)
        return tree_open_content(tree, package, container, error);
    Source *file = NULL;
    const bool ok = tree_open_content(tree, package, &file, error) &&
                    streams_open(tree->streams, package, file, container, error);
    source_release(file);
    return ok;
}

bool tree_open_content(const Tree *tree, NodeId node, Source **content, Error *error)
{
    if (node == ROOT_NODE && tree->package) {
        *content = source_retain(tree->package);
        return true;
    }
    if (tree_node(tree, node)->origin == ORIGIN_DISK)
        return disk_reopen(tree, node, content, error);
    const Listed *listed = tree_listed(tree, node);
    if (listed)
        return open_listed(tree, node, listed, content, error);
    Source *container = NULL;
    if (!open_container(tree, node, &container, error))
        return false;
    *content = tree_open_member(tree, node, container);
    source_release(container);
    return true;
}

bool tree_digest(const Tree *tree, NodeId node, Digest *digest, Work *work, Error *error)
{
    const Listed *listed = tree_listed(tree, node);
    if (listed && listed->digest.kind != DIGEST_NONE) {
        *digest = listed->digest;
        return true;
    }
    Source *content = NULL;
    const bool ok = tree_open_content(tree, node, &content, error) &&
                    digest_of_source(DIGEST_SHA256, content, digest, work, error);
    source_release(content);
    return ok;
}

bool tree_verify_member(const Tree *tree, NodeId id, Work *work, Error *error)
{
    const Node *node = tree_node(tree, id);
    if (!tree->package || node->kind == NODE_FOLDER || tree_container(tree, id) != ROOT_NODE)
        return true;
    const Stored *stored = &tree->stored.items[node->stored];
    if (stored->codec != CODEC_NONE || !stored->has_crc)
        return true;
    char *name = tree_full_path(tree, id);
    const bool ok = stored_verify(tree->package, stored, name, work, error);
    free(name);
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
