#include "tests/faults/disk_model.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>

#include "core/base/text.h"
#include "core/io/path.h"

bool disk_is(const char *trait)
{
    const char *traits = getenv("FAULT_DISK");
    return traits && strstr(traits, trait);
}

static StoredName stripped(const char *name)
{
    StoredName bare;
    size_t size = strlen(name);
    while (size > 1 && strchr(". ", name[size - 1]))
        size--;
    snprintf(bare.text, sizeof bare.text, "%.*s", (int)size, name);
    return bare;
}

static bool is_same_name(const char *left, const char *right)
{
    Buffer left_folded = {0}, right_folded = {0};
    text_fold(&left_folded, stripped(left).text);
    text_fold(&right_folded, stripped(right).text);
    const bool same = strcmp(buffer_text(&left_folded), buffer_text(&right_folded)) == 0;
    buffer_free(&left_folded);
    buffer_free(&right_folded);
    return same;
}

StoredName disk_name(int folder, const char *name)
{
    StoredName stored;
    snprintf(stored.text, sizeof stored.text, "%s", name);
    if (!disk_is("blind") || folder == AT_FDCWD || strchr(name, '/') || strcmp(name, ".") == 0)
        return stored;
    if (disk_is("strips"))
        stored = stripped(name);
    DIR *listing = path_open_listing(folder, ".");
    for (const struct dirent *item; listing && (item = path_next_item(listing));)
        if (is_same_name(item->d_name, name))
            snprintf(stored.text, sizeof stored.text, "%s", item->d_name);
    if (listing)
        closedir(listing);
    return stored;
}

static mode_t shown_mode(mode_t mode)
{
    return disk_is("executable") && S_ISREG(mode) ? mode | S_IXUSR | S_IXGRP | S_IXOTH : mode;
}

WRAP(int, statx, (int folder, const char *name, int flags, unsigned mask, struct statx *status))
{
    const StoredName stored = disk_name(folder, name);
    if (real_statx(folder, stored.text, flags, mask, status) != 0)
        return -1;
    status->stx_mode = (uint16_t)shown_mode(status->stx_mode);
    if (disk_is("inodes") && strcmp(stored.text, name) != 0)
        status->stx_ino = ~status->stx_ino;
    return 0;
}

/* With 64-bit offsets, these are glibc's names. */
WRAP(int, fstat64, (int file, struct stat *status))
{
    if (real_fstat64(file, status) != 0)
        return -1;
    status->st_mode = shown_mode(status->st_mode);
    return 0;
}

WRAP(int, fstatfs64, (int file, struct statfs *disk))
{
    const int result = real_fstatfs64(file, disk);
    if (getenv("FAULT_DISK"))
        disk->f_type = FUSE_SUPER_MAGIC;
    return result;
}

WRAP(ssize_t, readlinkat, (int folder, const char *name, char *target, size_t size))
{
    return real_readlinkat(folder, disk_name(folder, name).text, target, size);
}

WRAP(int, faccessat, (int folder, const char *name, int mode, int flags))
{
    return real_faccessat(folder, disk_name(folder, name).text, mode, flags);
}
