#include "core/io/path.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>

#include "core/base/limits.h"
#include "core/base/memory.h"

#define DRAFT_PREFIX ".shipdiff-draft-"

_Static_assert(LIMIT_PATH_BYTES == 4095 && LIMIT_PATH_DEPTH == 1000, "path_fault spells them out");

const char *path_fault(const char *path, size_t size)
{
    if (size == 0)
        return "is empty";
    if (size > LIMIT_PATH_BYTES)
        return "is longer than the limit of 4095 bytes";
    if (memchr(path, '\0', size))
        return "holds a NUL byte";
    if (path[0] == '/')
        return "is absolute";
    size_t depth = 0;
    for (size_t start = 0; start <= size; depth++) {
        const char *slash = memchr(path + start, '/', size - start);
        const size_t length = slash ? (size_t)(slash - path) - start : size - start;
        if (length == 2 && memcmp(path + start, "..", 2) == 0)
            return "leads out through \"..\"";
        if (length == 0 || (length == 1 && path[start] == '.'))
            return "has an empty or \".\" part";
        start += length + 1;
    }
    return depth > LIMIT_PATH_DEPTH ? "is deeper than the limit of 1000 folders" : NULL;
}

bool path_check(const char *path, size_t size, Error *error)
{
    const char *fault = path_fault(path, size);
    return !fault || error_format(error, "the path \"%.200s\" %s", path, fault);
}

bool path_is_within(const char *path, const char *folder)
{
    const size_t size = strlen(folder);
    return strcmp(folder, "/") == 0 ||
           (strncmp(path, folder, size) == 0 && (path[size] == '\0' || path[size] == '/'));
}

const char *path_leaf(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *path_resolve(const char *path, Error *error)
{
    char *real = realpath(path, NULL);
    if (real)
        return real;
    if (errno != ENOENT || !*path) {
        error_system(error, errno, "%s", path);
        return NULL;
    }
    char *parent = string_copy(path), *leaf = string_copy(path);
    char *real_parent = realpath(dirname(parent), NULL);
    if (real_parent)
        real = string_format("%s/%s", real_parent[1] ? real_parent : "", basename(leaf));
    else
        error_system(error, errno, "%s: cannot use its folder", path);
    free(real_parent);
    free(leaf);
    free(parent);
    return real;
}

char *path_draft_beside(const char *path)
{
    uint64_t nonce = 0;
    if (getentropy(&nonce, sizeof nonce) != 0)
        abort();
    return string_format("%.*s" DRAFT_PREFIX "%016" PRIx64, (int)(path_leaf(path) - path), path,
                         nonce);
}

bool path_is_draft(const char *path)
{
    return strncmp(path_leaf(path), DRAFT_PREFIX, strlen(DRAFT_PREFIX)) == 0;
}

bool path_is_on_native_disk(int folder)
{
    static const uint32_t types[] = {EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC,
                                     F2FS_SUPER_MAGIC, TMPFS_MAGIC,     OVERLAYFS_SUPER_MAGIC};
    long flags = 0;
    struct statfs disk;
    if (fstatfs(folder, &disk) != 0 ||
        (ioctl(folder, FS_IOC_GETFLAGS, &flags) == 0 && (flags & FS_CASEFOLD_FL)))
        return false;
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if ((uint32_t)disk.f_type == types[i])
            return true;
    return false;
}

bool path_sync(int descriptor)
{
    return fsync(descriptor) == 0 || errno == EINVAL || errno == EOPNOTSUPP || errno == ENOSYS;
}

bool path_sync_parent(const char *path, Error *error)
{
    char *parent = string_copy_bytes(path, (size_t)(path_leaf(path) - path));
    const int folder = open(parent, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    const bool ok =
        (folder >= 0 && path_sync(folder)) || error_system(error, errno, "%s: cannot sync", parent);
    if (folder >= 0)
        close(folder);
    free(parent);
    return ok;
}

bool path_make_folders(const char *path, Error *error)
{
    char *prefix = string_format("%s/", path);
    bool ok = true;
    for (char *slash = strchr(prefix + 1, '/'); slash && ok; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(prefix, 0777) != 0 && errno != EEXIST)
            ok = error_system(error, errno, "%s: cannot make the folder", prefix);
        *slash = '/';
    }
    free(prefix);
    return ok;
}

bool path_is_empty_folder(int folder, const char *path)
{
    DIR *listing = path_open_listing(folder, path);
    if (!listing)
        return false;
    const bool empty = !path_next_item(listing) && errno == 0;
    closedir(listing);
    return empty;
}

int path_open_folder(int folder, const char *name)
{
    return openat(folder, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

int path_make_and_open_folder(int folder, const char *name)
{
    return mkdirat(folder, name, 0777) == 0 || errno == EEXIST ? path_open_folder(folder, name)
                                                               : -1;
}

DIR *path_open_listing(int folder, const char *path)
{
    const int descriptor = path_open_folder(folder, path);
    DIR *listing = descriptor < 0 ? NULL : fdopendir(descriptor);
    if (!listing && descriptor >= 0)
        close(descriptor);
    return listing;
}

const struct dirent *path_next_item(DIR *listing)
{
    const struct dirent *item;
    errno = 0;
    do
        item = readdir(listing);
    while (item && (strcmp(item->d_name, ".") == 0 || strcmp(item->d_name, "..") == 0));
    return item;
}

/* Unlinks the files in the folder `path`, up to a subfolder, whose path it puts in `deeper`. */
static bool remove_files(int root, const char *path, char **deeper, Error *error)
{
    DIR *listing = path_open_listing(root, path);
    if (!listing)
        return error_system(error, errno, "%s: cannot remove", path);
    bool ok = true;
    for (const struct dirent *item; ok && !*deeper && (item = path_next_item(listing));) {
        if (unlinkat(dirfd(listing), item->d_name, 0) == 0)
            continue;
        if (errno == EISDIR)
            *deeper = string_format("%s/%s", path, item->d_name);
        else
            ok = error_system(error, errno, "%s/%s: cannot remove", path, item->d_name);
    }
    closedir(listing);
    return ok;
}

/* Holds one descriptor at a time, so that depth does not run into the limit on open files. */
static bool remove_folder(int root, const char *path, Error *error)
{
    for (bool more = true; more;) {
        char *deeper = NULL;
        const bool ok = remove_files(root, path, &deeper, error) &&
                        (!deeper || remove_folder(root, deeper, error));
        more = deeper != NULL;
        free(deeper);
        if (!ok)
            return false;
    }
    return unlinkat(root, path, AT_REMOVEDIR) == 0 ||
           error_system(error, errno, "%s: cannot remove", path);
}

bool path_remove_tree(int folder, const char *name, Error *error)
{
    if (unlinkat(folder, name, 0) == 0 || errno == ENOENT)
        return true;
    return errno == EISDIR ? remove_folder(folder, name, error)
                           : error_system(error, errno, "%s: cannot remove", name);
}
