/* One change to a feed, from taking its lock to writing a channel file. */
#ifndef SHIPDIFF_STUDIO_PUBLISH_CHANGE_H
#define SHIPDIFF_STUDIO_PUBLISH_CHANGE_H

#include "core/base/notes.h"
#include "core/feed/folder.h"
#include "core/feed/listing.h"
#include "core/feed/retired.h"
#include "studio/build/signer.h"

/* What a channel has had until now. Starts zeroed. */
typedef struct {
    const Channel *channel; /* NULL for no past */
    Listing listing;        /* of its version, with all that is the player's on this channel */
    Retired still_owned;    /* of that, what the version itself does not give the player */
    Retired paths;          /* all that it has had; sorted */
} ChannelPast;

typedef struct {
    Handle lock;
    const Signer *signer;
    FeedFolder feed;   /* the channels as they were; the caller edits the catalog */
    ObjectRef catalog; /* after feed_change_store_catalog */
    Retired known;     /* what players own in any version, after feed_change_gather_paths */
    ChannelPast past;  /* of the channel that is to be pointed */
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
/*
 * Reads the past that the channel `name` continues: its own or, if it is new, that of the usual
 * one, if `origin` names the version that that has.
 */
MUST_CHECK bool feed_change_read_past(FeedChange *change, const char *name, const char *origin,
                                      Error *error);
/* It does not read again a past that is read. */
MUST_CHECK bool feed_change_gather_paths(FeedChange *change, Error *error);
/* After that: tells of the files in `listing` that the player owned once, and does not there. */
void feed_change_note_disowned(const FeedChange *change, const FeedVersion *version,
                               const Listing *listing, Notes *notes);
/* Tells of `count` files that stay the player's without a rule. */
void feed_change_note_still_owned(const char *first, size_t count, Notes *notes);

/* After gathering: counts the catalog up, and adds it to the objects. */
MUST_CHECK bool feed_change_store_catalog(FeedChange *change, Error *error);
/*
 * After that, and reading the past: the rename that shows the change to one channel's players.
 * `channel` has its name, version and patch, and gets the rest. `listing` is the version's own, and
 * `still_owned` has the sorted paths in it that stay the player's although it does not say so.
 */
MUST_CHECK bool feed_change_point_channel(FeedChange *change, Channel *channel,
                                          const Listing *listing, const Retired *still_owned,
                                          Error *error);

#endif
