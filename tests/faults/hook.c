/*
 * Stands between the program and each call of core/os that writes, through the linker's --wrap.
 * It is linked only into the program that the fault tests run. The calls are counted from 1.
 *
 *     FAULT_AT      the call at which the fault strikes
 *     FAULT         ENOSPC or EIO: that call fails; ENOSPC+ or EIO+: so does every later one;
 *                   exit: the process ends before the call; SIGINT or SIGSTOP: it gets that signal
 *     FAULT_LOG     a file that gets a line for each call: its name and its paths, between tabs
 *     FAULT_DISK    see disk_model.h
 *
 * Syncs are counted and logged but not made: no test can see their effect, and they are slow.
 */
#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/faults/disk_model.h"

enum {
    STATUS_STOPPED = 77
};

/* A handle, or a name relative to one. */
typedef struct {
    Handle handle;
    const char *name;
} Target;

static atomic_ulong calls;

static void log_target(FILE *log, Target target)
{
    fprintf(log, "\t%s", process_path_of(target.handle).text);
    if (target.name)
        fprintf(log, "/%s", target.name);
}

static void log_call(const char *call, Target target, const Target *second)
{
    const char *path = getenv("FAULT_LOG");
    FILE *log = path ? fopen(path, "ab") : NULL;
    if (!log)
        return;
    fputs(call, log);
    log_target(log, target);
    if (second)
        log_target(log, *second);
    fputc('\n', log);
    fclose(log);
}

/* Whether this call is to fail; if so, errno is set. */
static bool strike(void)
{
    const unsigned long number = ++calls;
    const char *at = getenv("FAULT_AT"), *fault = getenv("FAULT");
    if (!at || !fault)
        return false;
    const unsigned long first = strtoul(at, NULL, 10);
    if (number < first || (number > first && !strchr(fault, '+')))
        return false;
    if (strcmp(fault, "exit") == 0)
        _Exit(STATUS_STOPPED);
    if (strncmp(fault, "SIG", 3) == 0) {
        (strcmp(fault, "SIGINT") == 0 ? process_interrupt : process_pause)();
        return false;
    }
    errno = strncmp(fault, "EIO", 3) == 0 ? EIO : ENOSPC;
    return true;
}

static bool fails(const char *call, Handle handle, const char *name)
{
    log_call(call, (Target){handle, name}, NULL);
    return strike();
}

static bool is_folder(Handle handle)
{
    OsStatus status;
    return os_status_of(handle, &status) && status.kind == OS_FOLDER;
}

WRAP(Handle, os_create_file, (Handle folder, const char *name, uint32_t mode))
{
    if (fails("create", folder, name))
        return NO_HANDLE;
    return real_os_create_file(folder, disk_name(folder, name).text, disk_stored_mode(mode));
}

WRAP(Handle, os_create_scratch, (Handle folder, const char *name))
{
    return fails("create", folder, name) ? NO_HANDLE : real_os_create_scratch(folder, name);
}

WRAP(bool, os_write, (Handle file, const void *bytes, size_t size))
{
    return (process_is_standard_stream(file) || !fails("write", file, NULL)) &&
           real_os_write(file, bytes, size);
}

WRAP(bool, os_write_at, (Handle file, uint64_t offset, const void *bytes, size_t size))
{
    return !fails("write", file, NULL) && real_os_write_at(file, offset, bytes, size);
}

/* The handle goes either way. */
WRAP(bool, os_close_written, (Handle file))
{
    if (!fails("close", file, NULL))
        return real_os_close_written(file);
    os_close(file);
    return false;
}

WRAP(bool, os_rename, (Handle from_folder, const char *from, Handle to_folder, const char *to))
{
    log_call("rename", (Target){from_folder, from}, &(Target){to_folder, to});
    return !strike() && real_os_rename(from_folder, disk_name(from_folder, from).text, to_folder,
                                       disk_name(to_folder, to).text);
}

WRAP(bool, os_make_folder, (Handle folder, const char *name, uint32_t mode))
{
    return !fails("mkdir", folder, name) &&
           real_os_make_folder(folder, disk_name(folder, name).text, mode);
}

WRAP(bool, os_remove_file, (Handle folder, const char *name))
{
    return !fails("remove", folder, name) &&
           real_os_remove_file(folder, disk_name(folder, name).text);
}

WRAP(bool, os_remove_folder, (Handle folder, const char *name))
{
    return !fails("remove", folder, name) &&
           real_os_remove_folder(folder, disk_name(folder, name).text);
}

WRAP(bool, os_make_link, (Handle folder, const char *name, const char *target, bool to_folder))
{
    if (fails(to_folder ? "folder-symlink" : "symlink", folder, name))
        return false;
    errno = EPERM;
    return !disk_is("no-links") &&
           real_os_make_link(folder, disk_name(folder, name).text, target, to_folder);
}

WRAP(bool, os_take_over_access,
     (Handle file, bool executable, Handle folder, const char *name, OsAccess access))
{
    access.mode = disk_stored_mode(access.mode);
    return !fails("access", file, NULL) &&
           real_os_take_over_access(file, executable && !disk_is("executable"), folder, name,
                                    access);
}

WRAP(bool, os_inherit_access, (Handle file, bool executable, Handle parent, OsAccess install))
{
    return !fails("access", file, NULL) &&
           real_os_inherit_access(file, executable, parent, install);
}

WRAP(bool, os_inherit_owner, (Handle folder, const char *name, Handle parent, OsAccess install))
{
    return !fails("access", folder, name) &&
           real_os_inherit_owner(folder, disk_name(folder, name).text, parent, install);
}

WRAP(bool, os_set_access, (Handle handle, OsAccess access))
{
    if (!is_folder(handle))
        access.mode = disk_stored_mode(access.mode);
    return !fails("access", handle, NULL) && real_os_set_access(handle, access);
}

/* The layer takes EINVAL from a folder for success; process_posix.c makes that happen beneath it.
 */
WRAP(bool, os_sync, (Handle handle))
{
    return !fails("fsync", handle, NULL) && (!disk_is("no-folder-sync") || real_os_sync(handle));
}

WRAP(bool, os_sync_disk, (Handle folder))
{
    return !fails("syncfs", folder, NULL);
}
