/* The paths that users give to the studio's commands. */
#ifndef SHIPDIFF_STUDIO_FILES_PATHS_H
#define SHIPDIFF_STUDIO_FILES_PATHS_H

#include <dirent.h>
#include <sys/stat.h>

#include "core/io/path.h"
#include "core/io/source.h"

/* The absolute path without symlinks, of a file whose last part need not exist. NULL on error. */
MUST_CHECK char *path_resolve(const char *path, Error *error);

/* The start of `path` that names a regular file, as in ARCHIVE/FOLDER; else all of it. */
NEVER_NULL char *path_leading_file(const char *path);

/* A copy without the parts that are empty or ".", and so without a slash at either end. */
NEVER_NULL char *path_tidy(const char *path);

/* A hidden, unused name in the same folder as `path`, to write under before renaming. */
NEVER_NULL char *path_draft_beside(const char *path);

/* Whether path_draft_beside could have made it. */
bool path_is_draft(const char *path);

/* Makes a rename to the absolute path `path` last. */
MUST_CHECK bool path_sync_parent(const char *path, Error *error);

/* Skips "." and "..". NULL at the end, where errno is 0 unless reading failed. */
const struct dirent *path_next_item(DIR *listing);

/* As path_remove_tree, for a whole path. */
MUST_CHECK bool path_remove_all(const char *path, Error *error);

/* As source_open_at, but `path` may have several parts, and it also gives the file's times. */
MUST_CHECK bool path_open_with_status(Handle folder, const char *path, const char *name,
                                      Source **source, struct stat *status, Error *error);

#endif
