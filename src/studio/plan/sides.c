/* From the paths that a user gives to trees, whatever kind each is. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "core/feed/folder.h"
#include "studio/files/paths.h"
#include "studio/formats/formats.h"
#include "studio/plan/stages.h"
#include "studio/tree/disk.h"
#include "studio/tree/feed_side.h"
#include "studio/tree/md5_list.h"
#include "studio/tree/reroot.h"
#include "studio/tree/snapshot.h"
#include "studio/tree/solid.h"

typedef enum {
    KIND_FOLDER,
    KIND_FEED_VERSION,
    KIND_SOLID,
    KIND_PACKAGE,
    KIND_SNAPSHOT,
    KIND_MD5_LIST,
    KIND_PLAIN_FILE
} SideKind;

typedef struct {
    Tree *tree;
    SideKind kind;
    SolidFormat solid;
    Source *file; /* NULL for a folder */
    mode_t mode;
    const char *folder; /* of ARCHIVE/FOLDER, else NULL */
    Work *work;
} OpenSide;

static bool recognise_file(OpenSide *side, Error *error)
{
    const PackageFormat *format = NULL;
    if (!solid_recognise(side->file, &side->solid, error) ||
        (!side->solid && !package_recognise(side->file, &current_reading, &format, error)))
        return false;
    if (side->solid || (format && (side->folder || !format->is_more_than_members)))
        side->kind = side->solid ? KIND_SOLID : KIND_PACKAGE;
    else if (side->folder)
        return error_set(error, "%s: leads through a file that is no archive; give a folder",
                         side->tree->path);
    else if (snapshot_recognise(side->file))
        side->kind = KIND_SNAPSHOT;
    else
        side->kind = md5_list_recognise(side->file) ? KIND_MD5_LIST : KIND_PLAIN_FILE;
    return true;
}

static bool open_side(OpenSide *side, Error *error)
{
    Tree *tree = side->tree;
    if (feed_side_recognise(tree->path)) {
        side->kind = KIND_FEED_VERSION;
        return true;
    }
    tree->folder = open(tree->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (tree->folder >= 0)
        return true;
    if (errno != ENOTDIR)
        return error_system(error, errno, "%s: cannot read", tree->path);
    struct stat status;
    char *path = path_leading_file(tree->real_path), *name = path_leading_file(tree->path);
    const bool ok = path_open_with_status(AT_FDCWD, path, name, &side->file, &status, error);
    const char *rest = tree->real_path + strlen(path);
    free(path);
    free(name);
    if (!ok)
        return false;
    side->folder = *rest ? rest + 1 : NULL;
    side->mode = status.st_mode;
    tree->nodes.items[ROOT_NODE].stamp = disk_stamp(&status);
    return recognise_file(side, error);
}

static bool check_plain_files(const OpenSide *sides, size_t count, Error *error)
{
    for (size_t i = 0; i < count; i++)
        if (sides[i].kind == KIND_PLAIN_FILE &&
            (count == 1 || sides[1 - i].kind != KIND_PLAIN_FILE))
            return error_set(error,
                             "%s: neither a folder nor a package nor a snapshot nor an MD5 list; "
                             "give the folder that holds the build, or a zip, tar or 7z of it%s",
                             sides[i].tree->path,
                             count == 1 ? "" : "; a plain file is compared only with another");
    return true;
}

/* Two feeds may be a feed and its mirror. One alone lacks its version. */
static bool check_bare_feeds(const char *const *paths, size_t count, Error *error)
{
    for (size_t i = 0; count == SIDE_COUNT && i < count; i++)
        if (feed_folder_recognise(paths[i]) && !feed_folder_recognise(paths[1 - i]))
            return error_set(error,
                             "%s: is a feed; name one of its versions or channels, as in %s@%s",
                             paths[i], paths[i], FEED_DEFAULT_CHANNEL);
    return true;
}

static bool read_plain_file(const OpenSide *side, const char *name, Error *error)
{
    Tree *tree = side->tree;
    const uint64_t size = side->file->size;
    if (strcmp(name, PATH_STATE_FOLDER) == 0)
        return error_set(error, "%s: no file of a build can have this name", name);
    tree->package = source_retain(side->file);
    array_push(&tree->stored, (Stored){.stored_size = size, .size = size});
    tree_append(tree, ROOT_NODE, name, strlen(name),
                (Node){.size = size,
                       .origin = ORIGIN_PACKAGE,
                       .executable = (side->mode & S_IXUSR) != 0,
                       .setuid = (side->mode & S_ISUID) != 0,
                       .setgid = (side->mode & S_ISGID) != 0});
    return true;
}

/* It leaves a solid archive for unpack_sides. */
static bool read_side(const OpenSide *side, const char *new_path, Error *error)
{
    switch (side->kind) {
    case KIND_FOLDER:
        return disk_scan(side->tree, side->work, error);
    case KIND_FEED_VERSION:
        return feed_side_read(side->tree, error);
    case KIND_PACKAGE:
        return members_open_side(side->tree, side->file, side->work, error);
    case KIND_SNAPSHOT:
        return snapshot_read(side->file, side->tree, error);
    case KIND_MD5_LIST:
        return md5_list_read(side->file, side->tree, error);
    case KIND_PLAIN_FILE:
        return read_plain_file(side, path_leaf(new_path), error);
    case KIND_SOLID:
        break;
    }
    return true;
}

static bool unpack_side(void *context, size_t index, unsigned thread, Error *error)
{
    (void)thread;
    const OpenSide *side = (const OpenSide *)context + index;
    return side->kind != KIND_SOLID ||
           solid_unpack(side->file, side->solid, side->tree, side->work, error) ||
           (error->kind == ERROR_FORMAT &&
            error_prefix(error, "%s: cannot be unpacked", side->file->name));
}

static bool unpack_sides(OpenSide *sides, size_t count, Work *work, Error *error)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < count; i++)
        bytes += sides[i].kind == KIND_SOLID ? sides[i].file->size : 0;
    if (bytes == 0)
        return true;
    work_begin(work, "unpacking", 0, bytes);
    return work_each(work, count, unpack_side, sides, error);
}

static bool find_side(const char *path, const PackageReading *reading, Tree **tree, Error *error)
{
    char *real_path = disk_resolve_root(path, error);
    if (!real_path)
        return false;
    *tree = tree_new(path, real_path);
    (*tree)->reading = reading;
    free(real_path);
    return true;
}

bool sides_read(const char *const *paths, size_t count, const PackageReading *reading, Tree **trees,
                Work *work, Error *error)
{
    OpenSide sides[SIDE_COUNT] = {{.work = work}, {.work = work}};
    bool ok = true;
    work_begin(work, "scanning", 0, 0);
    for (size_t i = 0; ok && i < count; i++)
        ok = find_side(paths[i], reading, &sides[i].tree, error);
    for (size_t i = 0; ok && i < count; i++)
        ok = open_side(&sides[i], error);
    ok = ok && check_plain_files(sides, count, error) && check_bare_feeds(paths, count, error);
    for (size_t i = 0; ok && i < count; i++)
        ok = read_side(&sides[i], paths[count - 1], error);
    ok = ok && unpack_sides(sides, count, work, error);
    for (size_t i = 0; ok && i < count; i++)
        ok = !sides[i].folder || tree_reroot(sides[i].tree, sides[i].folder, error);
    for (size_t i = 0; i < count; i++) {
        source_release(sides[i].file);
        if (ok)
            trees[i] = sides[i].tree;
        else
            tree_free(sides[i].tree);
    }
    return ok;
}

bool plan_read_tree(const char *path, const PackageReading *reading, Tree **tree, Work *work,
                    Error *error)
{
    return sides_read(&path, 1, reading, tree, work, error);
}
