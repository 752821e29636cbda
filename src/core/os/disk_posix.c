#include "core/os/disk.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/statfs.h>
#include <unistd.h>

#include "core/base/memory.h"
#include "core/os/calls_posix.h"
#include "core/os/folders.h"

static bool is_native(Handle folder, const struct statfs *disk)
{
    static const uint32_t types[] = {EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC,
                                     F2FS_SUPER_MAGIC, TMPFS_MAGIC,     OVERLAYFS_SUPER_MAGIC};
    long flags = 0;
    if (ioctl(folder, FS_IOC_GETFLAGS, &flags) == 0 && (flags & FS_CASEFOLD_FL))
        return false;
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if ((uint32_t)disk->f_type == types[i])
            return true;
    return false;
}

bool os_disk_of(Handle folder, OsDisk *disk)
{
    struct statfs found;
    if (fstatfs(folder, &found) != 0)
        return false;
    const uint64_t blocks = geteuid() == 0 ? found.f_bfree : found.f_bavail;
    const uint64_t block = (uint64_t)found.f_frsize;
    *disk = (OsDisk){.is_native = is_native(folder, &found),
                     .may_store_modes = true,
                     .block_bytes = block > 0 && block <= MIB(32) ? (uint32_t)block : 1,
                     .available = found.f_blocks == 0 ? UINT64_MAX : blocks * block};
    return true;
}

bool os_sync_disk(Handle folder)
{
    return syncfs(folder) == 0 || errno == EINVAL || errno == ENOSYS;
}

Handle os_lock_folder(Handle folder)
{
    const Handle lock = os_open_folder(folder, ".", OS_STOP_AT_LINK);
    if (lock == NO_HANDLE || flock(lock, LOCK_EX | LOCK_NB) == 0)
        return lock;
    os_close(lock);
    return NO_HANDLE;
}

bool os_volume_of(Handle folder, const char *name, OsVolume *volume)
{
    struct statx found;
    if (!posix_look(folder, name, OS_STOP_AT_LINK, &found))
        return false;
    *volume = (OsVolume){.device = (uint64_t)found.stx_dev_major << 32 | found.stx_dev_minor,
                         .mount = found.stx_mask & STATX_MNT_ID ? found.stx_mnt_id : 0};
    return true;
}

static bool is_immutable(const struct statx *entry)
{
    return (entry->stx_attributes & (STATX_ATTR_IMMUTABLE | STATX_ATTR_APPEND)) != 0;
}

bool os_may_write_in(Handle folder, const char *name)
{
    struct statx found;
    if (faccessat(folder, name, W_OK | X_OK, AT_EACCESS) != 0 ||
        !posix_look(folder, name, OS_STOP_AT_LINK, &found))
        return false;
    errno = EPERM;
    return !is_immutable(&found);
}

static bool is_guarded_by_sticky_bit(Handle folder, const struct statx *entry)
{
    const uid_t user = geteuid();
    struct stat parent;
    return user != 0 && user != entry->stx_uid && fstat(folder, &parent) == 0 &&
           (parent.st_mode & S_ISVTX) && user != parent.st_uid;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): nothing is waited for here. */
OsObstacle os_obstacle_to_moving(Handle folder, const char *name, unsigned *waited_ms)
{
    (void)waited_ms;
    struct statx entry;
    if (!posix_look(folder, name, OS_STOP_AT_LINK, &entry))
        return OBSTACLE_NONE;
    if (entry.stx_attributes & STATX_ATTR_MOUNT_ROOT)
        return OBSTACLE_MOUNT_POINT;
    if (is_immutable(&entry))
        return OBSTACLE_IMMUTABLE;
    return is_guarded_by_sticky_bit(folder, &entry) ? OBSTACLE_STICKY_BIT : OBSTACLE_NONE;
}

bool os_is_running(Handle folder, const char *name)
{
    (void)folder, (void)name;
    return false;
}

const char *os_name_fault(const char *name, size_t size)
{
    (void)name, (void)size;
    return NULL;
}
