/* Folders, and the names in them. core/os/files.h has the conventions. */
#ifndef SHIPDIFF_CORE_OS_FOLDERS_H
#define SHIPDIFF_CORE_OS_FOLDERS_H

#include "core/base/buffer.h"
#include "core/base/notes.h"
#include "core/os/files.h"

/*
 * `name` may be ".". A file there, or a link that is not followed, fails with ENOTDIR. Windows
 * renames no folder while a handle is open beneath it.
 */
MUST_CHECK Handle os_open_folder(Handle folder, const char *name, OsLinks links);
/* The same without the right to read it. The result serves only as a `folder`, and for a status. */
MUST_CHECK Handle os_enter_folder(Handle folder, const char *name);

/* What is there now, whatever a cache holds. `name` may be ".". */
MUST_CHECK bool os_status(Handle folder, const char *name, OsLinks links, OsStatus *status);
/* Appends the names in a folder, without "." and "..", in no order. `name` may be ".". */
MUST_CHECK bool os_list(Handle folder, const char *name, Notes *names);
MUST_CHECK bool os_read_link(Handle folder, const char *name, Buffer *target);

MUST_CHECK bool os_make_folder(Handle folder, const char *name, uint32_t mode);
/* Windows has one kind of symlink for files, and one for folders. */
MUST_CHECK bool os_make_link(Handle folder, const char *name, const char *target, bool to_folder);
/* Of a file, link or folder, even a read-only or running one. Only POSIX replaces a file at `to`.
 */
MUST_CHECK bool os_rename(Handle from_folder, const char *from, Handle to_folder, const char *to);
/* Of a file or link, even a read-only one. A folder fails with EISDIR, and on Windows a program or
 * library that is running with ETXTBSY. */
bool os_remove_file(Handle folder, const char *name);
/* One that holds something fails with ENOTEMPTY. */
bool os_remove_folder(Handle folder, const char *name);

/* The length of all that comes before the last part of a path that a user gave. */
size_t os_path_folder_size(const char *path);

#endif
