/* The attributes that editor scripts add to a row, and that describe the bundle's content. */
#ifndef SHIPDIFF_STUDIO_BUNDLES_ATTRIBUTES_H
#define SHIPDIFF_STUDIO_BUNDLES_ATTRIBUTES_H

#include "studio/bundles/bundle_folder.h"

/*
 * Makes the attributes of the rows of `ledger` true of the bundles that are present. It must come
 * before the rows take their new MD5s. True if any changed. `report`, which may be NULL, gets a
 * line under the name of `step` for each checksum that could not be kept.
 */
bool attributes_refresh(Ledger *ledger, const BundleFolder *folder, const char *step,
                        Notes *report);

/* For a new row: the spelling of `model`, and those of its attributes that can be worked out. */
LedgerElement attributes_for_new_row(Ledger *ledger, LedgerElement model, uint64_t size);

#endif
