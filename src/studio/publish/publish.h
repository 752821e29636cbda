/*
 * Changing a feed. Objects are made durable first, and one rename of a channel file then shows
 * them, so the feed is valid at every moment.
 */
#ifndef SHIPDIFF_STUDIO_PUBLISH_PUBLISH_H
#define SHIPDIFF_STUDIO_PUBLISH_PUBLISH_H

#include "core/feed/channel.h"
#include "studio/build/build.h"

typedef struct {
    const char *feed, *version;
    const char *channel; /* NULL for the default */
    BuildOptions build;  /* of the patch; it needs a signer. Outputs and labels are ignored. */
    bool from_scratch;   /* read no earlier version's bytes: no patch, and no shared blocks */
} PublishOptions;

/* Starts zeroed. */
typedef struct {
    Channel channel;   /* as it was written */
    FeedPatch patch;   /* for the channel's players; `patch.object` may be not set */
    Notes notes;       /* as in a BuildReport */
    bool adds_channel; /* to a feed that had others */
} PublishReport;

typedef struct {
    /*
     * What to compare the build with: FEED@CHANNEL for the channel or, if that is new, for the
     * default one. NULL for nothing. The caller frees it.
     */
    char *old_side;
    bool is_new_channel;
} PublishStart;

/*
 * Refuses what needs no comparison: bad or used names, another key, a folder that is no feed.
 * The signer may still be NULL, and the key is then not checked.
 */
MUST_CHECK bool publish_check(const PublishOptions *options, PublishStart *start, Error *error);

/* Whether a version's name, as in FEED@Beta, was probably meant as a channel's; and which. */
bool publish_name_looks_like_channel(const char *version, FeedName *channel);

/*
 * Publishes the target of a decided plan, under the feed's lock. If the channel exists, the plan's
 * old side must be its version, unless it is from scratch. Like build_patch, it leaves the gates to
 * the front end.
 */
MUST_CHECK bool publish_plan(const Plan *plan, const PublishOptions *options, PublishReport *report,
                             Work *work, Error *error);

/*
 * Points the channel, which must be named, at a version that the feed has. It builds the patch from
 * the channel's version if the catalog lacks that.
 */
MUST_CHECK bool publish_promote(const PublishOptions *options, PublishReport *report, Work *work,
                                Error *error);

typedef struct {
    size_t versions, objects;
    uint64_t bytes;
} PruneReport;

typedef struct {
    size_t last;                 /* it keeps so many of the newest versions, and each channel's */
    const char *dropped_channel; /* or NULL */
} PruneOptions;

MUST_CHECK bool publish_prune(const char *feed, PruneOptions options, const Signer *signer,
                              PruneReport *report, Work *work, Error *error);

#endif
