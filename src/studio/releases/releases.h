/* The versions that are kept in one folder, or in a feed. */
#ifndef SHIPDIFF_STUDIO_RELEASES_RELEASES_H
#define SHIPDIFF_STUDIO_RELEASES_RELEASES_H

#include <time.h>

#include "core/base/memory.h"
#include "studio/plan/plan.h"

typedef enum {
    RELEASE_FOLDER,
    RELEASE_PACKAGE,
    RELEASE_SNAPSHOT,
    RELEASE_PUBLISHED,
    RELEASE_UNREADABLE /* it may be a version; opening it tells what is wrong */
} ReleaseKind;

typedef struct {
    uint64_t size, files; /* a package inside it is one file */
    time_t date;          /* when it was published, or its folder or file was last written */
} ReleaseFacts;

typedef struct {
    const char *path, *name;
    const char *version; /* the name without a file's extension */
    ReleaseKind kind;
    /* Only of a published one. */
    const char *channels; /* those that are at it, as "beta, stable" */
    ReleaseFacts facts;
} Release;

/* Starts zeroed. */
typedef struct {
    const char *path;        /* borrowed */
    ARRAY(Release) versions; /* oldest first */
    bool is_feed;
    Arena strings;
} Releases;

/*
 * Lists the folders, packages and snapshots in `path`, reading only the start of each file. Hidden
 * names are passed over, and so is a symlink such as "latest" to another of the versions. Fewer
 * than two are an error. Of a feed, it lists the versions that are not pruned, and one is enough.
 */
MUST_CHECK bool releases_list(const char *path, Releases *releases, Error *error);
void releases_free(Releases *releases);
/* By version_order. */
void releases_sort(Releases *releases);

/* The version with this name, with or without its extension; else NULL. */
const Release *releases_find(const Releases *releases, const char *name);
/*
 * What to open for `name`: a version of `releases`, which may be NULL; else that path; else a
 * version that lies beside one of the sides, or is in the feed that one is from. The caller frees
 * it.
 */
NEVER_NULL char *releases_locate(const Releases *releases, const char *name, const char *old_path,
                                 const char *new_path);
/* Compares two versions, by their places, and finds the pairs. Free `plan` even after a failure. */
MUST_CHECK bool releases_compare(const Releases *releases, size_t old, size_t new,
                                 const PackageReading *reading, Plan **plan, Work *work,
                                 Error *error);

MUST_CHECK bool release_measure(const Release *release, const PackageReading *reading,
                                ReleaseFacts *facts, Work *work, Error *error);

const char *release_kind_name(ReleaseKind kind);

#endif
