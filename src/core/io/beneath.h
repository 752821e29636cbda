/* Reaching a path beneath a folder one part at a time, so that no symlink is followed. */
#ifndef SHIPDIFF_CORE_IO_BENEATH_H
#define SHIPDIFF_CORE_IO_BENEATH_H

#include "core/io/source.h"

/* It keeps the last folder open for the next path. One thread uses it at a time. */
typedef struct {
    Handle root;   /* borrowed */
    Handle folder; /* the root, or the folder at `path` */
    Buffer path;   /* with a slash at its end, unless empty */
} Beneath;

typedef struct {
    Handle folder;     /* holds until the next call */
    const char *leaf;  /* the path's last part */
    size_t stopped_at; /* after a failure, the length of the first prefix that is no folder */
} Place;

Beneath beneath_start(Handle root);
/* Also needed after a folder was removed or renamed. It can be used again. */
void beneath_close(Beneath *beneath);

/*
 * Opens the folder that holds `path`, which path_fault accepts. On failure errno is ENOENT for a
 * missing folder, and ENOTDIR for a file or symlink in its place.
 */
MUST_CHECK bool beneath_find(Beneath *beneath, const char *path, Place *place);

/* The folder that holds `path`, or the deepest one above that can be reached; as Place.folder. */
Handle beneath_nearest_folder(Beneath *beneath, const char *path);

/* Opens a regular file. Messages call it `root_name`/`path`; errno is as for beneath_find. */
MUST_CHECK bool beneath_open(Beneath *beneath, const char *root_name, const char *path,
                             Source **source, Error *error);

/* One Beneath for each thread of `work`. */
NEVER_NULL Beneath *beneath_for_threads(Handle root, const Work *work);
void beneath_free_all(Beneath *all);

#endif
