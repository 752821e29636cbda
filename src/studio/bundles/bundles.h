/* The four steps that turn resources into a platform's folder of bundles with its ledger. */
#ifndef SHIPDIFF_STUDIO_BUNDLES_BUNDLES_H
#define SHIPDIFF_STUDIO_BUNDLES_BUNDLES_H

#include "core/base/notes.h"
#include "studio/plan/rules.h"

typedef struct {
    const char *name;     /* of its folder */
    int32_t build_target; /* Unity's number for it */
} Platform;

/* Ends with a row without a name. */
extern const Platform platforms[];
/* In any letter case. The error lists them. */
MUST_CHECK const Platform *platform_find(const char *name, Error *error);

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
    const char *unity;     /* the version as the user gave it, or NULL for the default */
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
    Arena names;
} BundlePreview;

/* What md5, number and seal would do. It hashes the bundles, and writes nothing. */
MUST_CHECK bool bundles_preview(const BundleJob *job, BundlePreview *preview, Work *work,
                                Error *error);
void bundle_preview_free(BundlePreview *preview);

#endif
