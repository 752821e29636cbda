/* One change to a feed, from taking its lock to writing a channel file. */
#ifndef SHIPDIFF_STUDIO_PUBLISH_CHANGE_H
#define SHIPDIFF_STUDIO_PUBLISH_CHANGE_H

#include "core/base/notes.h"
#include "core/feed/folder.h"
#include "core/feed/listing.h"
#include "core/feed/retired.h"
#include "studio/build/signer.h"

typedef struct {
    Handle lock;
    const Signer *signer;
    FeedFolder feed;   /* the channels as they were; the caller edits the catalog */
    ObjectRef catalog; /* after feed_change_store_catalog */
    Retired known;     /* what players own in any version, after feed_change_gather_paths */
} FeedChange;

/* Refuses a signer whose key is not that of the feed's channels. */
MUST_CHECK bool feed_change_check_key(const FeedFolder *feed, const Signer *signer, Error *error);
/* Refuses a new channel that would be one too many, or has a version's name. */
MUST_CHECK bool feed_change_check_channel(const FeedFolder *feed, FeedName channel, Error *error);

/* Locks and reads the feed. Call feed_change_end also after a failure. */
MUST_CHECK bool feed_change_begin(FeedChange *change, const char *path, const Signer *signer,
                                  Error *error);
void feed_change_end(FeedChange *change);

/* `listing` starts zeroed, and is to be freed also after a failure. */
MUST_CHECK bool feed_change_read_listing(const FeedChange *change, const FeedVersion *version,
                                         Listing *listing, Error *error);
MUST_CHECK bool feed_change_gather_paths(FeedChange *change, Error *error);
/* After that: tells of the files in `listing` that the player owned once, and does not there. */
void feed_change_note_disowned(const FeedChange *change, const FeedVersion *version,
                               const Listing *listing, Notes *notes);

/* After gathering: counts the catalog up, and adds it to the objects. */
MUST_CHECK bool feed_change_store_catalog(FeedChange *change, Error *error);
/*
 * After both of those: the rename that shows the change to one channel's players. A new channel
 * takes over the past of the usual one, if `origin` names the version that that has.
 */
MUST_CHECK bool feed_change_point_channel(FeedChange *change, FeedName name, FeedName origin,
                                          const FeedVersion *version, const Listing *listing,
                                          Channel *written, Error *error);

#endif
