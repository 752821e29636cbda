/* Writing a version's files into a feed. The caller holds the feed's lock. */
#ifndef SHIPDIFF_STUDIO_PUBLISH_STORE_H
#define SHIPDIFF_STUDIO_PUBLISH_STORE_H

#include "core/feed/listing.h"
#include "core/feed/retired.h"
#include "studio/plan/plan.h"

/* What a new version takes from earlier ones. */
typedef struct {
    const Listing *base;  /* or NULL: what the player owns there stays so, unless a rule says not */
    const Retired *known; /* or NULL: the same for the paths that the base lacks; sorted */
    Listing *reusable;    /* their pieces are not written again; the first that has one serves */
    size_t reusable_count;
} StoreHistory;

/*
 * Writes the plan's target into the folder `feed`, as packs and a listing, and reads it back.
 * The reusable listings are completed, as by feed_files_complete_listing.
 * `listing` starts zeroed, and is to be freed also after a failure. Its `packs` are what it needs.
 */
MUST_CHECK bool store_target(const char *feed, const Plan *plan, StoreHistory history,
                             Listing *listing, ObjectRef *object, Work *work, Error *error);
/* Reads every file of the version whose listing this is, and checks its hash. */
MUST_CHECK bool store_prove(const char *feed, const ObjectRef *object, Work *work, Error *error);

/*
 * Writes the `known` paths that `listing` lacks, or has of another kind or owner. It sorts `known`,
 * and drops its repeats.
 */
MUST_CHECK bool store_retired(const char *feed, Retired *known, const Listing *listing,
                              ObjectRef *object, Error *error);

#endif
