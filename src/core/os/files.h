/*
 * Open files. Like all of core/os, a function that fails gives false or NO_HANDLE and sets errno,
 * to POSIX's value on any system. Names are bytes; on Windows they are UTF-8, and EBUSY there says
 * that another program has the file open, and did not let go within a short wait.
 *
 * A `name` in a `folder` is a single part of a path, and a link there is never followed. Only with
 * CURRENT_FOLDER may it be a whole path, as a user spells it.
 */
#ifndef SHIPDIFF_CORE_OS_FILES_H
#define SHIPDIFF_CORE_OS_FILES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core/base/attributes.h"

/* An open file or folder, which is never negative. On POSIX it is the descriptor. */
typedef int Handle;

enum {
    NO_HANDLE = -1,
    CURRENT_FOLDER = -100
};

typedef enum {
    OS_FILE,
    OS_FOLDER,
    OS_LINK,   /* a symlink, or on Windows a junction */
    OS_SPECIAL /* a FIFO, socket or device */
} OsKind;

enum {
    OS_MODE_EXECUTABLE = 0100
};

/* Who may do what, as POSIX numbers it. All 0 on Windows. */
typedef struct {
    uint32_t mode, owner, group;
} OsAccess;

typedef struct {
    OsKind kind;
    OsAccess access;
    uint64_t size;
    uint64_t identity; /* if it is equal for two names in a folder, they lead to one file */
    uint32_t names;    /* how many hard links it has */
} OsStatus;

typedef enum {
    OS_STOP_AT_LINK, /* which fails with ELOOP */
    OS_FOLLOW_LINK
} OsLinks;

/* For reading. It does not block on a FIFO; the caller checks the kind. */
MUST_CHECK Handle os_open_file(Handle folder, const char *name, OsLinks links);
/* For writing. Nothing may be there. The umask applies to `mode`, which Windows ignores. */
MUST_CHECK Handle os_create_file(Handle folder, const char *name, uint32_t mode);
/* For writing at the end of a regular file that is there. */
MUST_CHECK Handle os_open_to_append(Handle folder, const char *name);
/* For reading and writing. The file is gone once it is closed, or the process ends. */
MUST_CHECK Handle os_create_scratch(Handle folder, const char *name);
/* The same in the user's folder for such files, whose name it gives for messages. */
MUST_CHECK Handle os_create_temporary(const char **folder_name);

MUST_CHECK bool os_status_of(Handle handle, OsStatus *status);

/* `*got` falls short of `size` only at the end of the file. Several threads may read at once. */
MUST_CHECK bool os_read_at(Handle file, uint64_t offset, void *bytes, size_t size, size_t *got);
/* These write everything. The first goes on from its last write, whatever was read between. */
MUST_CHECK bool os_write(Handle file, const void *bytes, size_t size);
MUST_CHECK bool os_write_at(Handle file, uint64_t offset, const void *bytes, size_t size);

/* Makes a file's bytes or a folder's names last. A disk that has no such sync is no failure. */
MUST_CHECK bool os_sync(Handle handle);

/* For a file that was written: a network disk may report a failed write only now. */
MUST_CHECK bool os_close_written(Handle file);
/* Accepts NO_HANDLE, and leaves errno as it was. */
void os_close(Handle handle);

#endif
