/*
 * The rules of numbering, in memory. Clients use a number as their cache key, so it never stands
 * for two contents and never goes down. Each is recorded with its MD5, and moves only when that
 * differs from the bundle's: so no step depends on how often another ran.
 */
#ifndef SHIPDIFF_STUDIO_BUNDLES_NUMBERS_H
#define SHIPDIFF_STUDIO_BUNDLES_NUMBERS_H

#include "studio/bundles/bundle_folder.h"

/*
 * Gives each number that an editor script left without an MD5 the one in the inherited list, or
 * marks it unproved. True if any needed it: the numbers must then be saved before that list goes.
 */
bool numbers_adopt(BundleFolder *folder);

/* Brings the numbers up to the bundles, and gives a state for each bundle, removed ones too. */
MUST_CHECK bool numbers_advance(BundleFolder *folder, BundlePreview *outcome, bool *changed,
                                Error *error);

#endif
