#include "tree/disk.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

#include "base/memory.h"

uint32_t disk_stamp(const struct stat *status)
{
    const uint64_t parts[] = {status->st_ino,
                              (uint64_t)status->st_size,
                              (uint64_t)status->st_ctim.tv_sec,
                              (uint64_t)status->st_ctim.tv_nsec,
                              (uint64_t)status->st_mtim.tv_sec,
                              (uint64_t)status->st_mtim.tv_nsec};
    uint64_t mixed = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        mixed = (mixed ^ (mixed >> 29) ^ parts[i]) * 0x9e3779b97f4a7c15;
    return (uint32_t)(mixed >> 32);
}

bool disk_report_change(const Tree *tree, NodeId node, Error *error)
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
                        : source_open_at(folder, path, name, content, status, error);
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
    measured->executable = measured->kind == NODE_FILE && (status.st_mode & S_IXUSR);
    return true;
}

typedef struct {
    Tree *tree;
    Work *work;
} Measuring;

static bool measure_folder(void *context, size_t index, unsigned thread, Error *error)
{
    (void)thread;
    const Measuring *measuring = context;
    Tree *tree = measuring->tree;
    const Node *parent = tree_node(tree, (NodeId)index);
    if (parent->kind != NODE_FOLDER)
        return true;
    int folder = -1;
    if (!disk_open_folder(tree, (NodeId)index, &folder, error))
        return false;
    bool ok = true;
    for (NodeId child = parent->first_child;
         ok && child < parent->first_child + parent->child_count; child++) {
        Source *content = NULL;
        ok = (tree_node(tree, child)->kind == NODE_FOLDER ||
              disk_measure(tree, child, folder, &content, error)) &&
             work_advance(measuring->work, 1, 0, error);
        source_release(content);
    }
    close(folder);
    return ok;
}

bool disk_measure_all(Tree *tree, Work *work, Error *error)
{
    work_begin(work, "measuring", tree->nodes.count - 1, 0);
    return work_each(work, tree->nodes.count, measure_folder, &(Measuring){tree, work}, error);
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
        return disk_report_change(tree, node, error);
    }
    *content = opened;
    return true;
}

static bool check_stamp(const Tree *tree, NodeId node, int folder, const char *path, Error *error)
{
    struct stat status;
    return (fstatat(folder, path, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
            disk_stamp(&status) == tree_node(tree, node)->stamp) ||
           disk_report_change(tree, node, error);
}

/* A file is checked before its folder, so that the message names the file. */
static bool check_folder(void *context, size_t index, unsigned thread, Error *error)
{
    (void)thread;
    const Tree *tree = context;
    const Node *parent = tree_node(tree, (NodeId)index);
    if (parent->kind != NODE_FOLDER || parent->origin != ORIGIN_DISK)
        return true;
    int folder = -1;
    if (!disk_open_folder(tree, (NodeId)index, &folder, error))
        return false;
    bool ok = true;
    for (NodeId child = parent->first_child;
         ok && child < parent->first_child + parent->child_count; child++)
        if (tree_node(tree, child)->kind != NODE_FOLDER)
            ok = check_stamp(tree, child, folder, tree_name(tree, child), error);
    ok = ok && check_stamp(tree, (NodeId)index, folder, ".", error);
    close(folder);
    return ok;
}

bool disk_check_unchanged(const Tree *tree, Work *work, Error *error)
{
    if (tree->folder < 0)
        return check_stamp(tree, ROOT_NODE, AT_FDCWD, tree->real_path, error);
    return work_each(work, tree->nodes.count, check_folder, (void *)tree, error);
}
