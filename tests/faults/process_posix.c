#include "tests/faults/process.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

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
