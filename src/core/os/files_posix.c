#include "core/os/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/os/calls_posix.h"
#include "core/os/handles.h"

_Static_assert(CURRENT_FOLDER == AT_FDCWD, "a Handle is passed on as it is");

Handle posix_open(Handle folder, const char *name, int flags, mode_t mode)
{
    return handle_opened(openat(folder, name, flags | O_CLOEXEC, mode));
}

OsKind posix_kind(mode_t mode)
{
    if (S_ISREG(mode))
        return OS_FILE;
    if (S_ISDIR(mode))
        return OS_FOLDER;
    return S_ISLNK(mode) ? OS_LINK : OS_SPECIAL;
}

Handle os_open_file(Handle folder, const char *name, OsLinks links)
{
    return posix_open(folder, name,
                      O_RDONLY | O_NONBLOCK | O_NOCTTY | (links == OS_FOLLOW_LINK ? 0 : O_NOFOLLOW),
                      0);
}

Handle os_create_file(Handle folder, const char *name, uint32_t mode)
{
    return posix_open(folder, name, O_WRONLY | O_CREAT | O_EXCL, mode);
}

Handle os_open_to_append(Handle folder, const char *name)
{
    return posix_open(folder, name, O_WRONLY | O_APPEND | O_NOFOLLOW | O_NONBLOCK, 0);
}

Handle os_create_scratch(Handle folder, const char *name)
{
    const Handle file = posix_open(folder, name, O_RDWR | O_CREAT | O_EXCL, 0600);
    if (file != NO_HANDLE)
        unlinkat(folder, name, 0);
    return file;
}

Handle os_create_temporary(const char **folder_name)
{
    const char *folder = getenv("TMPDIR");
    char path[PATH_MAX];
    *folder_name = folder && *folder ? folder : "/tmp";
    if (snprintf(path, sizeof path, "%s/shipdiff-XXXXXX", *folder_name) >= (int)sizeof path) {
        errno = ENAMETOOLONG;
        return NO_HANDLE;
    }
    const Handle file = mkostemp(path, O_CLOEXEC);
    if (file != NO_HANDLE)
        unlink(path);
    return handle_opened(file);
}

bool os_status_of(Handle handle, OsStatus *status)
{
    struct stat found;
    if (fstat(handle, &found) != 0)
        return false;
    *status = (OsStatus){.kind = posix_kind(found.st_mode),
                         .access = {found.st_mode & ALLPERMS, found.st_uid, found.st_gid},
                         .size = (uint64_t)found.st_size,
                         .identity = found.st_ino,
                         .names = (uint32_t)found.st_nlink};
    return true;
}

bool os_read_at(Handle file, uint64_t offset, void *bytes, size_t size, size_t *got)
{
    for (*got = 0; *got < size;) {
        const ssize_t step =
            pread(file, (uint8_t *)bytes + *got, size - *got, (off_t)(offset + *got));
        if (step == 0)
            break;
        if (step < 0 && errno != EINTR)
            return false;
        *got += step < 0 ? 0 : (size_t)step;
    }
    return true;
}

bool os_write(Handle file, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t step = write(file, (const uint8_t *)bytes + done, size - done);
        if (step < 0 && errno != EINTR)
            return false;
        done += step < 0 ? 0 : (size_t)step;
    }
    return true;
}

bool os_write_at(Handle file, uint64_t offset, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t step =
            pwrite(file, (const uint8_t *)bytes + done, size - done, (off_t)(offset + done));
        if (step < 0 && errno != EINTR)
            return false;
        done += step < 0 ? 0 : (size_t)step;
    }
    return true;
}

bool os_sync(Handle handle)
{
    return fsync(handle) == 0 || errno == EINVAL || errno == EOPNOTSUPP || errno == ENOSYS;
}

bool os_close_written(Handle file)
{
    handle_closing(file);
    return close(file) == 0;
}

void os_close(Handle handle)
{
    const int cause = errno;
    if (handle != NO_HANDLE)
        (void)!os_close_written(handle);
    errno = cause;
}
