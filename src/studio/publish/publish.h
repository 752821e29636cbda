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
} PublishOptions;

/* Starts zeroed. */
typedef struct {
    Channel channel; /* as it was written */
    Notes notes;     /* as in a BuildReport */
} PublishReport;

/*
 * Refuses what needs no comparison: bad or used names, another key, a folder that is no feed.
 * `*old_side` is FEED@VERSION of the channel, or NULL if the channel is new; the caller frees it.
 * The signer may still be NULL, and the key is then not checked.
 */
MUST_CHECK bool publish_check(const PublishOptions *options, char **old_side, Error *error);

/*
 * Publishes the target of a decided plan, under the feed's lock. If the channel exists, the plan's
 * old side must be its version. Like build_patch, it leaves the gates to the front end.
 */
MUST_CHECK bool publish_plan(const Plan *plan, const PublishOptions *options, PublishReport *report,
                             Work *work, Error *error);

/* Points the channel at a version that the feed has. */
MUST_CHECK bool publish_promote(const PublishOptions *options, PublishReport *report, Error *error);

typedef struct {
    size_t versions, objects;
    uint64_t bytes;
} PruneReport;

/* Keeps the `last` newest versions, and each channel's. */
MUST_CHECK bool publish_prune(const char *feed, size_t last, const Signer *signer,
                              PruneReport *report, Work *work, Error *error);

#endif
