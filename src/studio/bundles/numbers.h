/*
 * The rules of numbering, in memory. Clients use a number as their cache key, so it never stands
 * for two contents and never goes down. Each is recorded with its MD5, and moves only when that
 * differs from the bundle's: so no step depends on how often another ran.
 */
#ifndef SHIPDIFF_STUDIO_BUNDLES_NUMBERS_H
#define SHIPDIFF_STUDIO_BUNDLES_NUMBERS_H

#include "studio/bundles/bundle_folder.h"

/* Rows by their folded names: Unity and Windows change letter case freely. Free `folded`. */
typedef struct {
    Ledger folded; /* each row's `number` is the place of the row that it stands for */
    const Ledger *ledger;
} Finder;

/* A row that `skipped` names, which may be NULL, is found only by its very name. */
Finder finder_new(const Ledger *ledger, const Ledger *skipped);
/* The row of this very name, else one that differs only in letter case, else NULL. */
LedgerRow *finder_find(const Finder *finder, const char *name);

/*
 * Gives each number that an editor script left without an MD5 the one in the inherited list, or
 * marks it unproved. True if any needed it: the numbers must then be saved before that list goes.
 */
bool numbers_adopt(BundleFolder *folder);

/* Brings the numbers up to the bundles, and gives a state for each bundle, removed ones too. */
MUST_CHECK bool numbers_advance(BundleFolder *folder, BundlePreview *outcome, bool *changed,
                                Error *error);

#endif
