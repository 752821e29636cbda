/* The versions that are kept in one folder. */
#ifndef SHIPDIFF_STUDIO_RELEASES_RELEASES_H
#define SHIPDIFF_STUDIO_RELEASES_RELEASES_H

#include "core/base/array.h"
#include "core/base/memory.h"
#include "core/base/work.h"

typedef enum {
    RELEASE_FOLDER,
    RELEASE_PACKAGE,
    RELEASE_SNAPSHOT,
    RELEASE_UNREADABLE /* it may be a version; opening it tells what is wrong */
} ReleaseKind;

typedef struct {
    const char *path, *name;
    const char *version; /* the name without a file's extension */
    ReleaseKind kind;
} Release;

/* Starts zeroed. */
typedef struct {
    const char *path;        /* borrowed */
    ARRAY(Release) versions; /* oldest first */
    Arena strings;
} Releases;

/*
 * Lists the folders, packages and snapshots in `path`, reading only the start of each file. Hidden
 * names are passed over, and so is a symlink such as "latest" to another of the versions. Fewer
 * than two are an error.
 */
MUST_CHECK bool releases_list(const char *path, Releases *releases, Error *error);
void releases_free(Releases *releases);

const char *release_kind_name(ReleaseKind kind);

#endif
