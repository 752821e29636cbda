/* The disk that holds a folder, and what it would refuse. core/os/files.h has the conventions. */
#ifndef SHIPDIFF_CORE_OS_DISK_H
#define SHIPDIFF_CORE_OS_DISK_H

#include "core/os/files.h"

typedef struct {
    /*
     * One of Linux's own file systems: a name is bytes, links and modes are stored, and
     * os_sync_disk reaches the disk.
     */
    bool is_native;
    bool may_store_modes;
    bool pins_running_programs; /* see os_is_running */
    uint32_t block_bytes;       /* a file takes up a multiple of this */
    uint64_t available;         /* for this process; UINT64_MAX if the disk cannot tell */
} OsDisk;

MUST_CHECK bool os_disk_of(Handle folder, OsDisk *disk);
/* Asks that all which was written to the disk be made to last. Only a native one is sure to. */
MUST_CHECK bool os_sync_disk(Handle folder);

/*
 * Keeps other holders out, in this process too, until the result is closed or the process ends. It
 * leaves no file. A folder that is locked already fails with EWOULDBLOCK.
 */
MUST_CHECK Handle os_lock_folder(Handle folder);

/* No rename leads from one to another. */
typedef struct {
    uint64_t device, mount;
} OsVolume;

MUST_CHECK bool os_volume_of(Handle folder, const char *name, OsVolume *volume);

/* Whether this process may add and remove names in the folder `name`, which may be ".". */
MUST_CHECK bool os_may_write_in(Handle folder, const char *name);

typedef enum {
    OBSTACLE_NONE,
    OBSTACLE_MOUNT_POINT,
    OBSTACLE_IMMUTABLE,
    OBSTACLE_STICKY_BIT,
    OBSTACLE_NO_RIGHT, /* its ACL forbids it */
    OBSTACLE_IN_USE    /* another program holds it open, and did not let go within a short wait */
} OsObstacle;

/*
 * What would keep `name`, if it is there, from being moved out of a writable folder. `*waited_ms`
 * starts at 0, and limits the wait of all the calls that share it.
 */
OsObstacle os_obstacle_to_moving(Handle folder, const char *name, unsigned *waited_ms);

/*
 * Whether a file may be a running program that can be neither deleted, nor have a folder above it
 * renamed. That is never so on POSIX.
 */
bool os_is_running(Handle folder, const char *name);

/*
 * Why this system would take one part of a path for something else than a plain name, as words that
 * follow "the path"; or NULL.
 */
const char *os_name_fault(const char *name, size_t size);

#endif
