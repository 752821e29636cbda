#include "studio/releases/path_state.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "studio/formats/formats.h"
#include "studio/tree/disk.h"
#include "studio/tree/graft.h"

/* A walk down a path. Each package on the way becomes the tree in which the walk goes on. */
typedef struct {
    Tree *tree;
    NodeId node; /* NO_NODE once the path is known to be absent */
    const PackageReading *reading;
    PackageBudget budget;
    bool in_package;
    Work *work;
} Descent;

static void enter_tree(Descent *descent, Tree *tree)
{
    tree_free(descent->tree);
    descent->tree = tree;
    descent->node = ROOT_NODE;
}

/* A folder is not scanned: its tree gains only the nodes that the walk passes. */
static bool open_version(Descent *descent, const char *version, Error *error)
{
    const int folder = open(version, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return plan_read_tree(version, descent->reading, &descent->tree, descent->work, error);
    descent->tree = tree_new(version, version);
    descent->tree->folder = folder;
    return true;
}

static bool step_on_disk(Descent *descent, const char *name, Error *error)
{
    Tree *tree = descent->tree;
    const NodeId node = tree_append(tree, descent->node, name, strlen(name), (Node){0});
    char *path = tree_full_path(tree, node);
    struct stat status;
    bool ok = true;
    if (lstat(path, &status) != 0) {
        ok = errno == ENOENT || error_system(error, errno, "%s: cannot read", path);
        descent->node = NO_NODE;
    } else {
        Node *found = &tree->nodes.items[node];
        found->kind = S_ISLNK(status.st_mode) ? NODE_LINK : NODE_FILE;
        if (S_ISDIR(status.st_mode))
            found->kind = NODE_FOLDER;
        found->size = (uint64_t)status.st_size;
        found->stamp = disk_stamp(&status);
        found->executable = found->kind == NODE_FILE && (status.st_mode & S_IXUSR);
        descent->node = node;
    }
    free(path);
    return ok;
}

static bool step(Descent *descent, const char *name, Error *error)
{
    if (descent->tree->folder >= 0)
        return step_on_disk(descent, name, error);
    const NodeId file = tree_child(descent->tree, descent->node, name, false);
    descent->node = file != NO_NODE ? file : tree_child(descent->tree, descent->node, name, true);
    return true;
}

static bool unpack(Descent *descent, Source *file, Error *error)
{
    if (!descent->in_package)
        descent->budget = package_budget(descent->reading, file->size);
    descent->in_package = true;
    Package *package = NULL;
    if (!formats_open_in_tree(file, descent->reading, &descent->budget, &package, descent->work,
                              error))
        return error_prefix(error, "%s", file->name);
    enter_tree(descent, tree_new(file->name, file->name));
    descent->tree->package = source_retain(package->source);
    const bool ok = package_graft(package, descent->tree, ROOT_NODE, error);
    package_free(package);
    return ok || error_prefix(error, "%s", file->name);
}

/* Makes the current node one that can have children, or finds that it has none. */
static bool go_inside(Descent *descent, Error *error)
{
    const NodeKind kind = tree_node(descent->tree, descent->node)->kind;
    if (kind == NODE_LINK)
        descent->node = NO_NODE;
    if (kind != NODE_FILE)
        return true;
    if (!tree_has_bytes(descent->tree, descent->node))
        return error_set(error, "a snapshot does not list a package's members");
    Source *file = NULL;
    const PackageFormat *format = NULL;
    const bool ok = tree_open_content(descent->tree, descent->node, &file, error) &&
                    package_recognise(file, descent->reading, &format, error) &&
                    (!format || unpack(descent, file, error));
    if (!format)
        descent->node = NO_NODE;
    source_release(file);
    return ok;
}

static bool descend(Descent *descent, const char *path, Error *error)
{
    char *names = string_copy(path), *rest = names;
    bool ok = true;
    while (ok && rest && descent->node != NO_NODE) {
        const char *name = strsep(&rest, "/");
        ok = step(descent, name, error) &&
             (!rest || descent->node == NO_NODE || go_inside(descent, error));
    }
    free(names);
    return ok;
}

static bool scan_if_folder_on_disk(Descent *descent, Error *error)
{
    if (descent->tree->folder < 0 || tree_node(descent->tree, descent->node)->kind != NODE_FOLDER)
        return true;
    char *path = tree_full_path(descent->tree, descent->node);
    Tree *tree = NULL;
    const bool ok = plan_read_tree(path, descent->reading, &tree, descent->work, error);
    free(path);
    if (ok)
        enter_tree(descent, tree);
    return ok && disk_measure_all(tree, descent->work, error);
}

/* The node after `node` in path order, within `top`. */
static NodeId next_beneath(const Tree *tree, NodeId top, NodeId node)
{
    if (tree_node(tree, node)->child_count > 0)
        return tree_node(tree, node)->first_child;
    for (; node != top; node = tree_node(tree, node)->parent) {
        const Node *parent = tree_node(tree, tree_node(tree, node)->parent);
        if (node + 1 < parent->first_child + parent->child_count)
            return node + 1;
    }
    return NO_NODE;
}

/* Folds one entry into the hash of those before it. */
static void chain(Digest *sum, const Tree *tree, NodeId top, NodeId node, const Digest *content)
{
    Buffer record = {0};
    buffer_printf(&record, "%s %s %d ", digest_hex(sum).text, digest_hex(content).text,
                  tree_node(tree, node)->kind);
    tree_path(tree, top, node, &record);
    *sum = digest_of_bytes(DIGEST_SHA256, record.bytes, record.size);
    buffer_free(&record);
}

static bool sum_up(const Tree *tree, NodeId top, PathState *state, Work *work, Error *error)
{
    *state = (PathState){.present = true, .kind = tree_node(tree, top)->kind};
    Buffer modes = {0};
    bool ok = true, modes_known = true;
    for (NodeId id = top; ok && id != NO_NODE; id = next_beneath(tree, top, id)) {
        const Node *node = tree_node(tree, id);
        Digest content = {0};
        if (node->kind != NODE_FOLDER) {
            ok = tree_digest(tree, id, &content, work, error);
            state->size += node->size;
            modes_known = modes_known && !node->mode_unknown;
        }
        buffer_append_byte(&modes, node->kind == NODE_FILE && node->executable);
        if (id == top)
            state->content = content;
        else
            chain(&state->content, tree, top, id, &content);
    }
    if (modes_known)
        state->modes = digest_of_bytes(DIGEST_SHA256, modes.bytes, modes.size);
    buffer_free(&modes);
    return ok;
}

bool path_state_read(const char *version, const char *path, const PackageReading *reading,
                     PathState *state, Work *work, Error *error)
{
    *state = (PathState){0};
    Descent descent = {.node = ROOT_NODE, .reading = reading, .work = work};
    bool ok = open_version(&descent, version, error) && descend(&descent, path, error);
    if (ok && descent.node != NO_NODE)
        ok = scan_if_folder_on_disk(&descent, error) &&
             sum_up(descent.tree, descent.node, state, work, error);
    tree_free(descent.tree);
    return ok;
}

Change path_state_change(const PathState *before, const PathState *after)
{
    if (before->present != after->present)
        return after->present ? CHANGE_ADD : CHANGE_DELETE;
    if (before->kind != after->kind || !digest_equal(&before->content, &after->content))
        return CHANGE_REPLACE;
    const bool comparable = before->modes.kind != DIGEST_NONE && after->modes.kind != DIGEST_NONE;
    return comparable && !digest_equal(&before->modes, &after->modes) ? CHANGE_MODE : CHANGE_NONE;
}
