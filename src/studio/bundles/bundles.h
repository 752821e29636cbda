/* The four steps that turn resources into a platform's folder of bundles with its ledger. */
#ifndef SHIPDIFF_STUDIO_BUNDLES_BUNDLES_H
#define SHIPDIFF_STUDIO_BUNDLES_BUNDLES_H

#include "core/base/notes.h"
#include "studio/plan/rules.h"

typedef struct {
    const char *name;     /* of its folder */
    int32_t build_target; /* Unity's number for it */
} Platform;

enum {
    BUILD_TARGET_NONE = -2 /* Unity's NoTarget */
};

/* Those that are offered before they have a folder. Ends with a row without a name. */
extern const Platform platforms[];
/* Unity's own names for these and others, likewise. */
extern const Platform build_targets[];

/* The platform of a folder of this name, which it points to. */
Platform platform_of_folder(const char *name);
/* A known name in any letter case, or any folder in `root`. The error lists the known ones. */
MUST_CHECK bool platform_find(const char *root, const char *name, Platform *platform, Error *error);
/* A folder that cannot be looked at counts, so that reading it names the cause. */
bool platform_has_folder(const char *root, const char *name);

typedef enum {
    BUNDLES_PACK,
    BUNDLES_MD5,
    BUNDLES_NUMBER,
    BUNDLES_SEAL,
} BundleStep;

typedef struct {
    const char *root;
    const Platform *platform;
    const char *resources; /* for pack */
    const Rules *excludes; /* for pack, on paths within `resources`; may be NULL */
    const Rules *unlisted; /* for md5, on paths within the platform's folder; may be NULL */
    const char *unity;     /* the version as the user gave it, or NULL for the ledger's */
} BundleJob;

/*
 * Runs the steps from `first` to `last` under the platform folder's lock. `report` gets a line for
 * each thing done, also when a later step fails.
 */
MUST_CHECK bool bundles_run(const BundleJob *job, BundleStep first, BundleStep last, Notes *report,
                            Work *work, Error *error);

typedef enum {
    BUNDLE_SAME,
    BUNDLE_ADDED,
    BUNDLE_BUMPED,
    BUNDLE_REMOVED, /* it keeps its line and its number */
} BundleChange;

typedef struct {
    const char *name;
    BundleChange change;
    uint32_t number, next_number; /* `number` is 0 for one that has none yet */
    uint64_t size;
} BundleState;

/* Starts zeroed. */
typedef struct {
    ARRAY(BundleState) bundles; /* by name */
    bool due[BUNDLES_SEAL + 1]; /* whether each step but pack has, or will have, work to do */
    const char *unity;          /* NULL for the default */
    const char *excluded;       /* the patterns in force, for display; NULL for none */
    size_t manifests;           /* the editor's .manifest files among the bundles */
    Arena names;
} BundlePreview;

/* What md5, number and seal would do. It hashes the bundles, and writes nothing. */
MUST_CHECK bool bundles_preview(const BundleJob *job, BundlePreview *preview, Work *work,
                                Error *error);
void bundle_preview_free(BundlePreview *preview);

#endif
