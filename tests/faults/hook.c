/*
 * Stands between the program's own objects and each call that writes, through the linker's --wrap.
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
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/faults/disk_model.h"

enum {
    STATUS_STOPPED = 77
};

/* A descriptor, or a name relative to one. */
typedef struct {
    int descriptor;
    const char *name;
} Target;

static atomic_ulong calls;

static void log_target(FILE *log, Target target)
{
    char link[32], path[PATH_MAX];
    if (target.descriptor == AT_FDCWD)
        snprintf(link, sizeof link, "/proc/self/cwd");
    else
        snprintf(link, sizeof link, "/proc/self/fd/%d", target.descriptor);
    const ssize_t size = readlink(link, path, sizeof path);
    fprintf(log, "\t%.*s", size < 0 ? 0 : (int)size, path);
    if (target.name)
        fprintf(log, "/%s", target.name);
}

static void log_call(const char *call, Target target, const Target *second)
{
    const char *path = getenv("FAULT_LOG");
    FILE *log = path ? fopen(path, "ae") : NULL;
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
        _exit(STATUS_STOPPED);
    if (strncmp(fault, "SIG", 3) == 0) {
        raise(strcmp(fault, "SIGINT") == 0 ? SIGINT : SIGSTOP);
        return false;
    }
    errno = strncmp(fault, "EIO", 3) == 0 ? EIO : ENOSPC;
    return true;
}

static bool fails(const char *call, int descriptor, const char *name)
{
    log_call(call, (Target){descriptor, name}, NULL);
    return strike();
}

static bool is_folder(int file)
{
    struct stat status;
    return fstat(file, &status) == 0 && S_ISDIR(status.st_mode);
}

WRAP(ssize_t, write, (int file, const void *bytes, size_t size))
{
    return file > STDERR_FILENO && fails("write", file, NULL) ? -1 : real_write(file, bytes, size);
}

/* A network file system may report a failed write only now. The descriptor goes either way. */
WRAP(int, close, (int file))
{
    const bool failed =
        (fcntl(file, F_GETFL) & O_ACCMODE) == O_WRONLY && fails("close", file, NULL);
    const int cause = errno;
    const int result = real_close(file);
    if (failed)
        errno = cause;
    return failed ? -1 : result;
}

/* With 64-bit offsets, this is glibc's name for openat. */
WRAP(int, openat64, (int folder, const char *name, int flags, ...))
{
    if (!(flags & O_CREAT))
        return real_openat64(folder, disk_name(folder, name).text, flags);
    va_list rest;
    va_start(rest, flags);
    const mode_t mode = va_arg(rest, mode_t) & (disk_is("executable") ? DEFFILEMODE : ALLPERMS);
    va_end(rest);
    return fails("create", folder, name)
               ? -1
               : real_openat64(folder, disk_name(folder, name).text, flags, mode);
}

WRAP(int, renameat, (int from_folder, const char *from, int to_folder, const char *to))
{
    log_call("rename", (Target){from_folder, from}, &(Target){to_folder, to});
    return strike() ? -1
                    : real_renameat(from_folder, disk_name(from_folder, from).text, to_folder,
                                    disk_name(to_folder, to).text);
}

WRAP(int, rename, (const char *from, const char *to))
{
    return wrap_renameat(AT_FDCWD, from, AT_FDCWD, to);
}

WRAP(int, mkdirat, (int folder, const char *name, mode_t mode))
{
    return fails("mkdir", folder, name) ? -1
                                        : real_mkdirat(folder, disk_name(folder, name).text, mode);
}

WRAP(int, unlinkat, (int folder, const char *name, int flags))
{
    return fails("remove", folder, name)
               ? -1
               : real_unlinkat(folder, disk_name(folder, name).text, flags);
}

WRAP(int, symlinkat, (const char *target, int folder, const char *name))
{
    if (fails("symlink", folder, name))
        return -1;
    errno = EPERM;
    return disk_is("no-links") ? -1 : real_symlinkat(target, folder, disk_name(folder, name).text);
}

WRAP(int, fchmod, (int file, mode_t mode))
{
    if (fails("chmod", file, NULL))
        return -1;
    return disk_is("executable") && !is_folder(file) ? 0 : real_fchmod(file, mode);
}

WRAP(int, fchown, (int file, uid_t owner, gid_t group))
{
    return fails("chown", file, NULL) ? -1 : real_fchown(file, owner, group);
}

WRAP(int, fchownat, (int folder, const char *name, uid_t owner, gid_t group, int flags))
{
    return fails("chown", folder, name)
               ? -1
               : real_fchownat(folder, disk_name(folder, name).text, owner, group, flags);
}

WRAP(int, fsetxattr, (int file, const char *name, const void *value, size_t size, int flags))
{
    return fails("setxattr", file, NULL) ? -1 : real_fsetxattr(file, name, value, size, flags);
}

WRAP(int, fsync, (int file))
{
    if (fails("fsync", file, NULL))
        return -1;
    const bool is_refused = disk_is("no-folder-sync") && is_folder(file);
    errno = EINVAL;
    return is_refused ? -1 : 0;
}

WRAP(int, syncfs, (int file))
{
    return fails("syncfs", file, NULL) ? -1 : 0;
}
