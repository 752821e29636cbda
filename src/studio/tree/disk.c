#include "studio/tree/disk.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

#include "core/base/memory.h"
#include "studio/files/paths.h"

/* Visits each file and link, given its open folder. A folder comes after those that it holds. */
typedef struct Walk {
    Tree *tree;
    bool (*visit)(const struct Walk *walk, NodeId node, int folder, Error *error);
    Work *work;
} Walk;

uint32_t disk_stamp(const struct stat *status)
{
    const uint64_t parts[] = {status->st_ino,
                              (uint64_t)status->st_size,
                              (uint64_t)status->st_ctim.tv_sec,
                              (uint64_t)status->st_ctim.tv_nsec,
                              (uint64_t)status->st_mtim.tv_sec,
                              (uint64_t)status->st_mtim.tv_nsec};
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15; /* odd, and spreads low bits upwards */
    uint64_t mixed = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        mixed = (mixed ^ (mixed >> 29) ^ parts[i]) * golden_ratio;
    return (uint32_t)(mixed >> 32);
}

static bool report_change(const Tree *tree, NodeId node, Error *error)
{
    char *name = tree_full_path(tree, node);
    error_set(error, "%s: changed after it was compared; compare again", name);
    free(name);
    return false;
}

static char *relative_path(const Tree *tree, NodeId node)
{
    Buffer path = {0};
    tree_path(tree, ROOT_NODE, node, &path);
    if (node == ROOT_NODE)
        buffer_append_byte(&path, '.');
    return buffer_take_text(&path);
}

bool disk_open_folder(const Tree *tree, NodeId node, int *folder, Error *error)
{
    char *path = relative_path(tree, node);
    *folder = openat(tree->folder, path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (*folder < 0) {
        const int cause = errno;
        char *name = tree_full_path(tree, node);
        error_system(error, cause, "%s: cannot read", name);
        free(name);
    }
    free(path);
    return *folder >= 0;
}

static bool open_link(int folder, const char *path, const char *name, Source **content,
                      struct stat *status, Error *error)
{
    char target[PATH_MAX];
    const ssize_t size = readlinkat(folder, path, target, sizeof target);
    if (size < 0 || fstatat(folder, path, status, AT_SYMLINK_NOFOLLOW) != 0)
        return error_system(error, errno, "%s: cannot read", name);
    *content = source_from_copy(target, (size_t)size, name);
    return true;
}

static bool open_node(const Tree *tree, NodeId node, int folder, const char *path, Source **content,
                      struct stat *status, Error *error)
{
    char *name = tree_full_path(tree, node);
    const bool ok = tree_node(tree, node)->kind == NODE_LINK
                        ? open_link(folder, path, name, content, status, error)
                        : path_open_with_status(folder, path, name, content, status, error);
    free(name);
    return ok;
}

bool disk_measure(Tree *tree, NodeId node, int folder, Source **content, Error *error)
{
    struct stat status;
    if (!open_node(tree, node, folder, tree_name(tree, node), content, &status, error))
        return false;
    Node *measured = &tree->nodes.items[node];
    measured->size = (*content)->size;
    measured->stamp = disk_stamp(&status);
    if (measured->kind == NODE_FILE) {
        measured->executable = (status.st_mode & S_IXUSR) != 0;
        measured->setuid = (status.st_mode & S_ISUID) != 0;
        measured->setgid = (status.st_mode & S_ISGID) != 0;
        measured->hard_linked = status.st_nlink > 1;
    }
    return true;
}

static bool look_at(const Tree *tree, NodeId node, struct stat *status)
{
    char *path = relative_path(tree, node);
    const bool found = fstatat(tree->folder, path, status, AT_SYMLINK_NOFOLLOW) == 0;
    free(path);
    return found;
}

bool disk_same_file(const Tree *tree, NodeId left, NodeId right)
{
    struct stat first, second;
    return look_at(tree, left, &first) && look_at(tree, right, &second) &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

bool disk_reopen(const Tree *tree, NodeId node, Source **content, Error *error)
{
    struct stat status;
    Source *opened = NULL;
    char *path = relative_path(tree, node);
    const bool ok = open_node(tree, node, tree->folder, path, &opened, &status, error);
    free(path);
    if (!ok)
        return false;
    if (disk_stamp(&status) != tree_node(tree, node)->stamp) {
        source_release(opened);
        return report_change(tree, node, error);
    }
    *content = opened;
    return true;
}

static bool check_stamp(const Tree *tree, NodeId node, int folder, const char *path, Error *error)
{
    struct stat status;
    return (fstatat(folder, path, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
            disk_stamp(&status) == tree_node(tree, node)->stamp) ||
           report_change(tree, node, error);
}

static bool visit_folder(void *context, size_t index, unsigned thread, Error *error)
{
    (void)thread;
    const Walk *walk = context;
    const Node *parent = tree_node(walk->tree, (NodeId)index);
    if (parent->kind != NODE_FOLDER || parent->origin != ORIGIN_DISK)
        return true;
    int folder = -1;
    if (!disk_open_folder(walk->tree, (NodeId)index, &folder, error))
        return false;
    bool ok = true;
    const NodeId end = parent->first_child + parent->child_count;
    for (NodeId child = parent->first_child; ok && child < end; child++)
        if (tree_node(walk->tree, child)->kind != NODE_FOLDER)
            ok = walk->visit(walk, child, folder, error);
    ok = ok && walk->visit(walk, (NodeId)index, folder, error);
    close(folder);
    return ok;
}

static bool measure_node(const Walk *walk, NodeId node, int folder, Error *error)
{
    Source *content = NULL;
    const bool ok = tree_node(walk->tree, node)->kind == NODE_FOLDER ||
                    disk_measure(walk->tree, node, folder, &content, error);
    source_release(content);
    return ok && work_advance(walk->work, 1, 0, error);
}

bool disk_measure_all(Tree *tree, Work *work, Error *error)
{
    Walk walk = {.tree = tree, .visit = measure_node, .work = work};
    work_begin(work, "measuring", tree->nodes.count, 0);
    return work_each(work, tree->nodes.count, visit_folder, &walk, error);
}

static bool check_node(const Walk *walk, NodeId node, int folder, Error *error)
{
    const Tree *tree = walk->tree;
    const bool is_folder = tree_node(tree, node)->kind == NODE_FOLDER;
    return check_stamp(tree, node, folder, is_folder ? "." : tree_name(tree, node), error);
}

bool disk_check_unchanged(const Tree *tree, Work *work, Error *error)
{
    if (tree->feed)
        return true; /* its objects are named by their content */
    if (tree->folder < 0) {
        char *file = path_leading_file(tree->real_path);
        const bool ok = check_stamp(tree, ROOT_NODE, AT_FDCWD, file, error);
        free(file);
        return ok;
    }
    Walk walk = {.tree = (Tree *)tree, .visit = check_node};
    return work_each(work, tree->nodes.count, visit_folder, &walk, error);
}
