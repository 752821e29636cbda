/*
 * Makes any folder behave like a disk that is not one of Linux's own. FAULT_DISK lists its traits:
 *
 *     blind           letter case, Unicode form, and dots and spaces at a name's end do not count
 *     strips          those dots and spaces are not even stored
 *     inodes          each spelling of a name has an inode number of its own
 *     executable      every file looks executable
 *     no-links        no symlink can be made
 *     no-folder-sync  syncing a folder fails with EINVAL
 *     running         a file dated 1970 is a running program, as Windows treats one
 *
 * With any of them, the disk is not native; and as on Windows, though not under Wine, no folder can
 * be renamed while the program has something in it open.
 */
#ifndef SHIPDIFF_TESTS_FAULTS_DISK_MODEL_H
#define SHIPDIFF_TESTS_FAULTS_DISK_MODEL_H

#include "tests/faults/process.h"

bool disk_is(const char *trait);

/* The name under which the real folder holds, or would hold, what the model calls `name`. */
PathText disk_name(Handle folder, const char *name);
/* What the real file gets for a mode that the program sets. */
uint32_t disk_stored_mode(uint32_t mode);

#endif
