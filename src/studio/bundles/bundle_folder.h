/* A platform's folder as it stands: its bundles, hashed, and its ledger's files. */
#ifndef SHIPDIFF_STUDIO_BUNDLES_BUNDLE_FOLDER_H
#define SHIPDIFF_STUDIO_BUNDLES_BUNDLE_FOLDER_H

#include "studio/bundles/bundles.h"
#include "studio/bundles/settings.h"
#include "studio/tree/ledger.h"

/* Starts zeroed, with its `path`. A list whose file is missing is empty. */
typedef struct {
    const char *path;
    Ledger listed, earlier, numbers; /* VersionMD5.xml, VersionMD5-old.xml and VersionNum.xml */
    bool has_list, has_numbers;
    BundleSettings settings;
    Ledger present;  /* the bundles, by name */
    uint64_t *sizes; /* by row of `present` */
} BundleFolder;

/* Reads the ledger, and refuses one that is damaged or has lost its numbers. */
MUST_CHECK bool bundle_folder_read_ledger(BundleFolder *folder, Error *error);
MUST_CHECK bool bundle_folder_hash_bundles(BundleFolder *folder, Work *work, Error *error);
void bundle_folder_free(BundleFolder *folder);

bool bundle_folder_has(const BundleFolder *folder, const char *name);
MUST_CHECK bool bundle_folder_read_file(const BundleFolder *folder, const char *name,
                                        Buffer *contents, Error *error);
/* Both replace a file of the ledger in one step. */
MUST_CHECK bool bundle_folder_write_file(const BundleFolder *folder, const char *name,
                                         const Buffer *contents, Error *error);
MUST_CHECK bool bundle_folder_write_ledger(const BundleFolder *folder, const char *name,
                                           const Ledger *ledger, Error *error);

MUST_CHECK bool bundle_folder_write_settings(const BundleFolder *folder, Error *error);

/* Removes the drafts that a killed step left. */
void bundle_folder_clear_drafts(const BundleFolder *folder);

#endif
