#include "core/os/folders.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdalign.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "core/os/calls_posix.h"

Handle os_open_folder(Handle folder, const char *name, OsLinks links)
{
    return posix_open(folder, name,
                      O_RDONLY | O_DIRECTORY | (links == OS_FOLLOW_LINK ? 0 : O_NOFOLLOW), 0);
}

Handle os_enter_folder(Handle folder, const char *name)
{
    return posix_open(folder, name, O_PATH | O_DIRECTORY | O_NOFOLLOW, 0);
}

/*
 * FUSE goes on finding a file for a while under the spelling by which it was not removed. Where
 * such a name has changed its type, it answers EIO once, and then forgets it.
 */
bool posix_look(Handle folder, const char *name, OsLinks links, struct statx *found)
{
    const int flags = AT_STATX_FORCE_SYNC | (links == OS_FOLLOW_LINK ? 0 : AT_SYMLINK_NOFOLLOW);
    const unsigned mask = STATX_BASIC_STATS | STATX_MNT_ID;
    return statx(folder, name, flags, mask, found) == 0 ||
           (errno == EIO && statx(folder, name, flags, mask, found) == 0);
}

bool os_status(Handle folder, const char *name, OsLinks links, OsStatus *status)
{
    struct statx found;
    if (!posix_look(folder, name, links, &found))
        return false;
    *status = (OsStatus){.kind = posix_kind(found.stx_mode),
                         .access = {found.stx_mode & ALLPERMS, found.stx_uid, found.stx_gid},
                         .size = found.stx_size,
                         .identity = found.stx_ino,
                         .names = found.stx_nlink};
    return true;
}

static void add_names(const char *records, size_t size, Notes *names)
{
    for (size_t at = 0; at < size;) {
        const struct dirent64 *item = (const void *)(records + at);
        if (strcmp(item->d_name, ".") != 0 && strcmp(item->d_name, "..") != 0)
            array_push(names, string_copy(item->d_name));
        at += item->d_reclen;
    }
}

/* Without a DIR, the Handle is all that there is to release. */
bool os_list(Handle folder, const char *name, Notes *names)
{
    alignas(struct dirent64) char records[KIB(16)];
    const Handle listing = os_open_folder(folder, name, OS_STOP_AT_LINK);
    if (listing == NO_HANDLE)
        return false;
    ssize_t size = 0;
    while ((size = getdents64(listing, records, sizeof records)) > 0)
        add_names(records, (size_t)size, names);
    os_close(listing);
    return size == 0;
}

bool os_read_link(Handle folder, const char *name, Buffer *target)
{
    char text[PATH_MAX];
    const ssize_t size = readlinkat(folder, name, text, sizeof text);
    if (size > 0)
        buffer_append(target, text, (size_t)size);
    return size >= 0;
}

bool os_make_folder(Handle folder, const char *name, uint32_t mode)
{
    return mkdirat(folder, name, mode) == 0;
}

bool os_make_link(Handle folder, const char *name, const char *target, bool to_folder)
{
    (void)to_folder;
    return symlinkat(target, folder, name) == 0;
}

bool os_rename(Handle from_folder, const char *from, Handle to_folder, const char *to)
{
    return renameat(from_folder, from, to_folder, to) == 0;
}

bool os_remove_file(Handle folder, const char *name)
{
    return unlinkat(folder, name, 0) == 0;
}

bool os_remove_folder(Handle folder, const char *name)
{
    const bool removed = unlinkat(folder, name, AT_REMOVEDIR) == 0;
    if (!removed && errno == EEXIST)
        errno = ENOTEMPTY;
    return removed;
}

size_t os_path_folder_size(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash - path) + 1 : 0;
}
