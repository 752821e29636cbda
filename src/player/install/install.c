#include "player/install/install.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/file.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "core/base/arithmetic.h"
#include "core/io/path.h"

bool install_lock(const char *path, Install *install, Error *error)
{
    struct stat status;
    struct statfs disk;
    *install = (Install){.path = path, .root = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
    if (install->root >= 0 && fstat(install->root, &status) == 0 &&
        fstatfs(install->root, &disk) == 0 && flock(install->root, LOCK_EX | LOCK_NB) == 0) {
        install->owner = status.st_uid;
        install->group = status.st_gid;
        install->is_native = path_is_on_native_disk(install->root);
        install->block_bytes = (uint32_t)MIN(MAX((size_t)disk.f_frsize, 1), MIB(1));
        return true;
    }
    if (errno == EWOULDBLOCK)
        error_set(error, "%s: locked by another update; try again when that has ended", path);
    else
        error_system(error, errno, "%s", path);
    install_unlock(install);
    return false;
}

void install_unlock(Install *install)
{
    if (install->root >= 0)
        close(install->root);
    install->root = -1;
}

bool install_needs_chown(const Install *install)
{
    return geteuid() == 0 && install->owner != 0;
}

bool install_free_space(const Install *install, uint64_t *available, Error *error)
{
    struct statvfs disk;
    if (fstatvfs(install->root, &disk) != 0)
        return error_system(error, errno, "%s", install->path);
    const uint64_t blocks = geteuid() == 0 ? disk.f_bfree : disk.f_bavail;
    *available = disk.f_blocks == 0 ? UINT64_MAX : blocks * disk.f_frsize;
    return true;
}

bool install_sync_file(const Install *install, const FileWriter *file, Error *error)
{
    return install->is_native || path_sync(file->descriptor) ||
           error_system(error, errno, "%s: cannot sync", file->name);
}

static bool stat_uncached(int folder, const char *name, struct statx *status)
{
    return statx(folder, name, AT_SYMLINK_NOFOLLOW | AT_STATX_FORCE_SYNC,
                 STATX_BASIC_STATS | STATX_MNT_ID, status) == 0;
}

/* FUSE answers EIO once where a cached name has changed its type, and then forgets it. */
bool install_stat(int folder, const char *name, struct statx *status)
{
    return stat_uncached(folder, name, status) ||
           (errno == EIO && stat_uncached(folder, name, status));
}

bool install_is_impossible_name(int code)
{
    return code == ENAMETOOLONG || code == EILSEQ || code == EINVAL;
}

static SeenKind kind_of(mode_t mode)
{
    if (S_ISREG(mode))
        return SEEN_FILE;
    if (S_ISDIR(mode))
        return SEEN_FOLDER;
    return S_ISLNK(mode) ? SEEN_LINK : SEEN_SPECIAL;
}

bool install_look(const Install *install, Beneath *beneath, const char *path, Seen *seen,
                  Error *error)
{
    Place place;
    struct statx status;
    *seen = (Seen){.kind = SEEN_NOTHING};
    if (!beneath_find(beneath, path, &place)) {
        seen->stopped_at = place.stopped_at;
        seen->kind = errno == ENOTDIR ? SEEN_BLOCKED : SEEN_NOTHING;
    } else if (install_stat(place.folder, place.leaf, &status)) {
        *seen = (Seen){.kind = kind_of(status.stx_mode),
                       .size = status.stx_size,
                       .mode = status.stx_mode & ALLPERMS,
                       .owner = status.stx_uid,
                       .group = status.stx_gid};
        return true;
    }
    return errno == ENOENT || errno == ENOTDIR || install_is_impossible_name(errno) ||
           error_system(error, errno, "%s/%s: cannot read", install->path, path);
}

bool install_digest(const Install *install, Beneath *beneath, const char *path, SeenKind kind,
                    DigestKind digest_kind, Digest *digest, Work *work, Error *error)
{
    if (kind == SEEN_LINK) {
        char target[PATH_MAX];
        Place place;
        const ssize_t size = beneath_find(beneath, path, &place)
                                 ? readlinkat(place.folder, place.leaf, target, sizeof target)
                                 : -1;
        if (size < 0)
            return error_system(error, errno, "%s/%s: cannot read", install->path, path);
        *digest = digest_of_bytes(digest_kind, target, (size_t)size);
        return true;
    }
    Source *content = NULL;
    const bool ok = beneath_open(beneath, install->path, path, &content, error) &&
                    digest_of_source(digest_kind, content, digest, work, error);
    source_release(content);
    return ok;
}

static bool list_children(const Install *install, Beneath *beneath, const char *folder,
                          Notes *folders, Notes *others, Error *error)
{
    Place place;
    DIR *listing =
        beneath_find(beneath, folder, &place) ? path_open_listing(place.folder, place.leaf) : NULL;
    if (!listing)
        return error_system(error, errno, "%s/%s: cannot read", install->path, folder);
    for (const struct dirent *item; (item = path_next_item(listing));) {
        struct stat status;
        const bool is_folder =
            fstatat(dirfd(listing), item->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
            S_ISDIR(status.st_mode);
        Notes *list = is_folder ? folders : others;
        notes_add(list, "%s/%s", folder, item->d_name);
    }
    const bool ok =
        errno == 0 || error_system(error, errno, "%s/%s: cannot read", install->path, folder);
    closedir(listing);
    return ok;
}

bool install_list(const Install *install, const char *folder, Notes *folders, Notes *others,
                  Error *error)
{
    Beneath beneath = beneath_start(install->root);
    size_t next = folders->count;
    bool ok = list_children(install, &beneath, folder, folders, others, error);
    for (; ok && next < folders->count; next++)
        ok = list_children(install, &beneath, folders->items[next], folders, others, error);
    beneath_close(&beneath);
    return ok;
}

const char *seen_kind_name(SeenKind kind)
{
    static const char *const names[] = {
        [SEEN_NOTHING] = "nothing",        [SEEN_FILE] = "a file",
        [SEEN_LINK] = "a symlink",         [SEEN_FOLDER] = "a folder",
        [SEEN_SPECIAL] = "a special file", [SEEN_BLOCKED] = "nothing",
    };
    return names[kind];
}
