/* What the POSIX files of this folder share. */
#ifndef SHIPDIFF_CORE_OS_CALLS_POSIX_H
#define SHIPDIFF_CORE_OS_CALLS_POSIX_H

#include <sys/stat.h>

#include "core/os/files.h"

/* openat, with O_CLOEXEC. Every Handle comes from here. */
Handle posix_open(Handle folder, const char *name, int flags, mode_t mode);

/* statx, trusting no cache. */
bool posix_look(Handle folder, const char *name, OsLinks links, struct statx *found);

OsKind posix_kind(mode_t mode);

#endif
