#include "studio/show/base_tree.h"

#include <string.h>
#include <unistd.h>

#include "core/package/package.h"
#include "studio/formats/formats.h"
#include "studio/tree/disk.h"
#include "studio/tree/graft.h"

static NodeId find_file(const Tree *tree, NodeId parent, const char *path)
{
    char *parts = string_copy(path);
    NodeId node = parent;
    for (char *rest = parts; rest && node != NO_NODE;) {
        const char *name = strsep(&rest, "/");
        node = tree_child(tree, node, name, rest != NULL);
    }
    free(parts);
    return node;
}

/* Only the files that the patch names are measured: the rest of the tree may be huge. */
static bool measure(Tree *tree, NodeId node, Error *error)
{
    if (tree_node(tree, node)->origin != ORIGIN_DISK)
        return true;
    int folder = -1;
    Source *content = NULL;
    if (!disk_open_folder(tree, tree_node(tree, node)->parent, &folder, error))
        return false;
    const bool ok = disk_measure(tree, node, folder, &content, error);
    source_release(content);
    close(folder);
    return ok;
}

static bool has_hash(const Tree *tree, NodeId node, const Digest *hash, bool *same, Work *work,
                     Error *error)
{
    Digest found = {0};
    Source *content = NULL;
    const bool ok = tree_has_bytes(tree, node)
                        ? tree_open_content(tree, node, &content, error) &&
                              digest_of_source(hash->kind, content, &found, work, error)
                        : tree_digest(tree, node, &found, work, error);
    source_release(content);
    *same = digest_matches(&found, hash);
    return ok;
}

static bool has_old_content(const Tree *tree, NodeId node, const Action *action, bool *same,
                            Work *work, Error *error)
{
    if (action->old_target) {
        const Digest target =
            digest_of_bytes(DIGEST_SHA256, action->old_target, strlen(action->old_target));
        return has_hash(tree, node, &target, same, work, error);
    }
    const Digest *hash = action->kind == ACTION_MODE ? &action->new_hash : &action->old_hash;
    *same = true;
    return hash->kind == DIGEST_NONE || has_hash(tree, node, hash, same, work, error);
}

static bool graft_members(Tree *tree, NodeId node, BaseFile *found, Work *work, Error *error)
{
    Source *content = NULL;
    Package *package = NULL;
    const bool ok = tree_open_content(tree, node, &content, error) &&
                    (package_open(content, &format_1_reading, NULL, &package, work, error) ||
                     (error->kind == ERROR_FORMAT &&
                      package_open(content, &current_reading, NULL, &package, work, error))) &&
                    package_graft(package, tree, node, error);
    package_free(package);
    source_release(content);
    if (!ok)
        *found = (BaseFile){.node = NO_NODE, .fault = "is not a readable package"};
    return ok || error->kind == ERROR_FORMAT;
}

bool base_tree_find(Tree *tree, NodeId parent, const Action *action, BaseFile *found, Work *work,
                    Error *error)
{
    const NodeId node = find_file(tree, parent, action->path);
    *found = (BaseFile){.node = NO_NODE, .fault = action->forced ? NULL : "is missing"};
    if (node == NO_NODE)
        return true;
    /* A script does not tell a member that is a link from one that is a file. */
    bool same = parent != ROOT_NODE ||
                (tree_node(tree, node)->kind == NODE_LINK) == (action->old_target != NULL);
    if (!measure(tree, node, error) ||
        (same && !has_old_content(tree, node, action, &same, work, error)))
        return false;
    if (!same) {
        found->fault = action->forced ? NULL : "has other content";
        return true;
    }
    *found = (BaseFile){.node = node};
    if (action->kind == ACTION_PACKAGE && tree_has_bytes(tree, node))
        return graft_members(tree, node, found, work, error);
    return !action->forced || action->new_hash.kind == DIGEST_NONE ||
           has_hash(tree, node, &action->new_hash, &found->is_result, work, error);
}

bool base_tree_check_add(Tree *tree, const Action *action, BaseFile *found, Work *work,
                         Error *error)
{
    const NodeId node = find_file(tree, ROOT_NODE, action->path);
    *found = (BaseFile){.node = NO_NODE};
    if (node == NO_NODE || tree_node(tree, node)->kind != NODE_FILE || action->forced ||
        action->new_hash.kind == DIGEST_NONE)
        return true;
    bool same = false;
    if (!measure(tree, node, error) || !has_hash(tree, node, &action->new_hash, &same, work, error))
        return false;
    found->fault = same ? NULL : "is already there, with other content";
    return true;
}
