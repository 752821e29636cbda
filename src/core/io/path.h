/* Paths: the relative ones inside trees and scripts, and the ones that users give. */
#ifndef SHIPDIFF_CORE_IO_PATH_H
#define SHIPDIFF_CORE_IO_PATH_H

#include <dirent.h>
#include <stddef.h>

#include "core/base/error.h"

/* The folder at a tree's root that belongs to shipdiff, and never to the build. */
#define PATH_STATE_FOLDER ".shipdiff"

/*
 * Why these bytes are no plain path beneath a root, as words that follow "the path", or NULL if
 * they are one: no empty, "." or ".." part, no NUL, and within the limits.
 */
const char *path_fault(const char *path, size_t size);

/* The same as an ERROR_FORMAT that quotes the path. */
MUST_CHECK bool path_check(const char *path, size_t size, Error *error);

/* Whether `path` is `folder` or lies beneath it. Both are spelled the same way. */
bool path_is_within(const char *path, const char *folder);

/* What follows the last slash. */
const char *path_leaf(const char *path);

/* The absolute path without symlinks, of a file whose last part need not exist. NULL on error. */
MUST_CHECK char *path_resolve(const char *path, Error *error);

/* A hidden, unused name in the same folder as `path`, to write under before renaming. */
NEVER_NULL char *path_draft_beside(const char *path);

/* Whether path_draft_beside could have made it. */
bool path_is_draft(const char *path);

/*
 * Whether an open folder is on one of Linux's own file systems, where a name is bytes, links and
 * modes are stored, and syncfs reaches the disk.
 */
bool path_is_on_native_disk(int folder);

/* Syncs a file or a folder, and sets errno on failure. A disk that has no such sync is none. */
MUST_CHECK bool path_sync(int descriptor);

/* Makes a rename to the absolute path `path` last. */
MUST_CHECK bool path_sync_parent(const char *path, Error *error);

/* These follow no symlink in the last place, and give -1 with errno set on failure. */
int path_open_folder(int folder, const char *name);
int path_make_and_open_folder(int folder, const char *name);

/* Follows no symlink in the last place. NULL with errno set on failure. */
DIR *path_open_listing(int folder, const char *path);
/* Skips "." and "..". NULL at the end, where errno is 0 unless reading failed. */
const struct dirent *path_next_item(DIR *listing);
bool path_is_empty_folder(int folder, const char *path);

/* Makes the folder and those above it, as far as they are missing. */
MUST_CHECK bool path_make_folders(const char *path, Error *error);

/* Removes `name` in `folder`, and all beneath it, following no symlink. It need not exist. */
MUST_CHECK bool path_remove_tree(int folder, const char *name, Error *error);

#endif
