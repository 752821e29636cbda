/* A platform's folder as it stands: its bundles, hashed, and its ledger's files. */
#ifndef SHIPDIFF_STUDIO_BUNDLES_SHELF_H
#define SHIPDIFF_STUDIO_BUNDLES_SHELF_H

#include "studio/bundles/bundles.h"
#include "studio/tree/ledger.h"

/* Starts zeroed, with its `folder`. A list whose file is missing is empty. */
typedef struct {
    const char *folder;
    Ledger listed, earlier, numbers; /* VersionMD5.xml, VersionMD5-old.xml and VersionNum.xml */
    bool has_list, has_numbers;
    Ledger present;  /* the bundles, by name */
    uint64_t *sizes; /* by row of `present` */
} Shelf;

/* Reads the ledger, and refuses one that is damaged or has lost its numbers. */
MUST_CHECK bool shelf_read_ledger(Shelf *shelf, Error *error);
MUST_CHECK bool shelf_hash_bundles(Shelf *shelf, Work *work, Error *error);
void shelf_free(Shelf *shelf);

bool shelf_has(const Shelf *shelf, const char *name);
MUST_CHECK bool shelf_read_file(const Shelf *shelf, const char *name, Buffer *contents,
                                Error *error);
/* Both replace a file of the ledger in one step. */
MUST_CHECK bool shelf_write_file(const Shelf *shelf, const char *name, const Buffer *contents,
                                 Error *error);
MUST_CHECK bool shelf_write_ledger(const Shelf *shelf, const char *name, const Ledger *ledger,
                                   Error *error);

/* Removes the drafts that a killed step left. */
void shelf_clear_drafts(const Shelf *shelf);

#endif
