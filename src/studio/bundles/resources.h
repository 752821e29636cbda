/* The files that pack turns into bundles, and the names that those get. */
#ifndef SHIPDIFF_STUDIO_BUNDLES_RESOURCES_H
#define SHIPDIFF_STUDIO_BUNDLES_RESOURCES_H

#include "studio/bundles/bundles.h"

#define BUNDLE_EXTENSION ".assetbundle"

typedef struct {
    const char *file;         /* for opening it, and for messages */
    const char *project_path; /* "Assets/Resources/Pet/Empty.png" */
    const char *bundle;       /* "Assets.Resources.Pet.Empty.assetbundle" */
    const char *folded;       /* text_fold of `bundle` */
    uint64_t size;
} Resource;

/* Starts zeroed. */
typedef struct {
    ARRAY(Resource) list; /* by `folded`, which no two share */
    /* How the bundles of this folder start: "Assets.Resources.", and "Assets." if it holds that. */
    ARRAY(const char *) prefixes;
    Arena strings;
} Resources;

/* Refuses what is no folder, or overlaps the platform's folder. That need not exist yet. */
MUST_CHECK bool resources_check_folder(const BundleJob *job, Error *error);

/* Follows symlinks, as Unity does. A file that cannot have a bundle of its own is an error. */
MUST_CHECK bool resources_list(const BundleJob *job, const char *platform_folder,
                               Resources *resources, Work *work, Error *error);
void resources_free(Resources *resources);

/* The resource whose bundle has this name, in any letter case; else NULL. */
const Resource *resources_find(const Resources *resources, const char *bundle);
/* Whether a resource in this folder could have a bundle of this name. */
bool resources_could_name(const Resources *resources, const char *bundle);

/* The length of `path` without its file's last extension. */
size_t resource_stem_size(const char *path);

#endif
