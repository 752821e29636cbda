/* The relative paths inside trees and scripts, and the folders that they name. */
#ifndef SHIPDIFF_CORE_IO_PATH_H
#define SHIPDIFF_CORE_IO_PATH_H

#include <stddef.h>

#include "core/base/error.h"
#include "core/os/files.h"

/* The folder at a tree's root that belongs to shipdiff, and never to the build. */
#define PATH_STATE_FOLDER ".shipdiff"

/*
 * Why these bytes are no plain path beneath a root, as words that follow "the path", or NULL if
 * they are one: no empty, "." or ".." part, no NUL, and within the limits.
 */
const char *path_fault(const char *path, size_t size);

/* As path_fault, for a path that is to be used on this system, which may refuse more. */
const char *path_fault_on_disk(const char *path);

/* path_fault as an ERROR_FORMAT that quotes the path. */
MUST_CHECK bool path_check(const char *path, size_t size, Error *error);

/* Whether `path` is `folder` or lies beneath it. Both are spelled the same way. */
bool path_is_within(const char *path, const char *folder);

/* What follows the last slash. */
const char *path_leaf(const char *path);

/* These two take a whole path, as a user gave it. */
bool path_is_absent(const char *path);
/* Makes the folder and those above it, as far as they are missing. */
MUST_CHECK bool path_make_folders(const char *path, Error *error);

/* Follows no symlink. Sets errno on failure. */
MUST_CHECK Handle path_make_and_open_folder(Handle folder, const char *name);

bool path_is_empty_folder(Handle folder, const char *name);

/* Removes `name` in `folder`, and all beneath it, following no symlink. It need not exist. After a
 * failure whose system_code is ETXTBSY, only programs that are running, and their folders, are
 * left. */
MUST_CHECK bool path_remove_tree(Handle folder, const char *name, Error *error);

#endif
