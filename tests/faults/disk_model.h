/*
 * Makes any folder behave like a disk that is not one of Linux's own. FAULT_DISK lists its traits:
 *
 *     blind           letter case, Unicode form, and dots and spaces at a name's end do not count
 *     strips          those dots and spaces are not even stored
 *     inodes          each spelling of a name has an inode number of its own
 *     executable      every file looks executable
 *     no-links        no symlink can be made
 *     no-folder-sync  syncing a folder fails with EINVAL
 *
 * With any of them, the file system says that it is FUSE.
 */
#ifndef SHIPDIFF_TESTS_FAULTS_DISK_MODEL_H
#define SHIPDIFF_TESTS_FAULTS_DISK_MODEL_H

#include <limits.h>
#include <stdbool.h>

/* Declares the C library's function as real_NAME, and begins the one that takes its place. */
#define WRAP(type, name, parameters)                                                               \
    type real_##name parameters __asm__("__real_" #name);                                          \
    type wrap_##name parameters __asm__("__wrap_" #name);                                          \
    type wrap_##name parameters

typedef struct {
    char text[PATH_MAX];
} StoredName;

bool disk_is(const char *trait);

/* The name under which the real folder holds, or would hold, what the model calls `name`. */
StoredName disk_name(int folder, const char *name);

#endif
