/* The two steps that write bundles. Their caller holds the lock on `folder`, which exists. */
#ifndef SHIPDIFF_STUDIO_BUNDLES_PACK_H
#define SHIPDIFF_STUDIO_BUNDLES_PACK_H

#include "studio/bundles/bundles.h"

/* Refuses a job whose Unity version, or whose resources if it has any, cannot be used. */
MUST_CHECK bool pack_check_job(const BundleJob *job, Error *error);

/*
 * Finds the Unity version that the bundles of the job's resources were packed for, or else the
 * seal. `version` is left alone if there are none.
 */
MUST_CHECK bool pack_find_version(const BundleJob *job, const char *folder, Arena *strings,
                                  const char **version, Work *work, Error *error);

/* Writes a bundle for each resource whose bundle is missing or would have other bytes. */
MUST_CHECK bool pack_resources(const BundleJob *job, const char *folder, Notes *report, Work *work,
                               Error *error);

/* Appends the bundle whose TextAsset VersionNum holds `numbers`, the bytes of VersionNum.xml. */
MUST_CHECK bool pack_seal(const BundleJob *job, Source *numbers, Buffer *bundle, Error *error);

#endif
