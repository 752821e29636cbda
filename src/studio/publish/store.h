/* Writing a version's files into a feed. The caller holds the feed's lock. */
#ifndef SHIPDIFF_STUDIO_PUBLISH_STORE_H
#define SHIPDIFF_STUDIO_PUBLISH_STORE_H

#include "core/feed/listing.h"
#include "core/feed/retired.h"
#include "studio/plan/plan.h"

/*
 * Writes the plan's target into the folder `feed`, as packs and a listing, and reads it back.
 * Pieces that an `earlier` listing has are not written again; the first that has one is used.
 * Those listings are completed, as by feed_files_complete_listing.
 * `listing` starts zeroed, and is to be freed also after a failure. Its `packs` are what it needs.
 */
MUST_CHECK bool store_target(const char *feed, const Plan *plan, Listing *earlier,
                             size_t earlier_count, Listing *listing, ObjectRef *object, Work *work,
                             Error *error);

/*
 * Writes the `known` paths that `listing` lacks. So that pruning forgets none, gather them from
 * each channel's listing and retired paths. It sorts `known`, and drops its repeats.
 */
MUST_CHECK bool store_retired(const char *feed, Retired *known, const Listing *listing,
                              ObjectRef *object, Error *error);

#endif
