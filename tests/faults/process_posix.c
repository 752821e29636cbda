#include "tests/faults/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/os/folders.h"
#include "tests/faults/disk_model.h"

enum {
    HANDLES_LOOKED_AT = 32
};

PathText process_path_of(Handle handle)
{
    char link[32];
    PathText path = {0};
    if (handle == CURRENT_FOLDER)
        snprintf(link, sizeof link, "/proc/self/cwd");
    else
        snprintf(link, sizeof link, "/proc/self/fd/%d", handle);
    (void)!readlink(link, path.text, sizeof path.text - 1);
    return path;
}

bool process_is_standard_stream(Handle handle)
{
    return handle <= STDERR_FILENO;
}

void process_interrupt(void)
{
    raise(SIGINT);
}

void process_pause(void)
{
    raise(SIGSTOP);
}

/* Reached only on a disk of the trait no-folder-sync. */
WRAP(int, fsync, (int file))
{
    struct stat status;
    const bool is_folder = fstat(file, &status) == 0 && S_ISDIR(status.st_mode);
    errno = EINVAL;
    return is_folder ? -1 : 0;
}

static bool has_open_beneath(Handle folder, const char *name)
{
    const PathText above = process_path_of(folder);
    const size_t start = strlen(above.text) + 1, end = start + strlen(name);
    for (Handle handle = 0; handle < HANDLES_LOOKED_AT; handle++) {
        const PathText open = process_path_of(handle);
        if (strncmp(open.text, above.text, start - 1) == 0 && open.text[start - 1] == '/' &&
            strncmp(open.text + start, name, end - start) == 0 && open.text[end] == '/')
            return true;
    }
    return false;
}

static bool is_running(Handle folder, const char *name)
{
    struct stat status;
    return disk_is("running") && fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
           S_ISREG(status.st_mode) && status.st_mtime == 0;
}

static bool has_running_beneath(Handle folder, const char *name)
{
    const Handle inside = disk_is("running") ? os_enter_folder(folder, name) : NO_HANDLE;
    Notes names = {0};
    bool found = false;
    if (inside != NO_HANDLE && os_list(inside, ".", &names))
        for (size_t i = 0; !found && i < names.count; i++)
            found =
                is_running(inside, names.items[i]) || has_running_beneath(inside, names.items[i]);
    notes_free(&names);
    os_close(inside);
    return found;
}

WRAP(bool, os_is_running, (Handle folder, const char *name))
{
    return is_running(folder, name);
}

WRAP(int, unlinkat, (int folder, const char *name, int flags))
{
    if (!is_running(folder, name))
        return real_unlinkat(folder, name, flags);
    errno = ETXTBSY;
    return -1;
}

WRAP(int, renameat, (int from_folder, const char *from, int to_folder, const char *to))
{
    if (!getenv("FAULT_DISK") ||
        !(has_open_beneath(from_folder, from) || has_running_beneath(from_folder, from)))
        return real_renameat(from_folder, from, to_folder, to);
    errno = EBUSY;
    return -1;
}
