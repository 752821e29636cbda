/* `update`: bringing an install to the version that a channel has, by the cheapest way. */
#ifndef SHIPDIFF_PLAYER_UPDATE_FOLLOW_H
#define SHIPDIFF_PLAYER_UPDATE_FOLLOW_H

#include "player/install/apply.h"
#include "player/net/download.h"

typedef struct {
    const char *channel; /* NULL for the usual one */
    bool repair;
    DownloadOptions download;
} FollowOptions;

/* Starts zeroed. */
typedef struct {
    bool is_available; /* what a dry run found */
    size_t patches;    /* that were applied; 0 where pieces served */
    uint64_t received;
} FollowReport;

/*
 * `apply` must have a key. Its `dry_run` only finds out whether there is an update. The folder is
 * made, with its parents, if it is not there. No failure is an ERROR_MISMATCH.
 */
MUST_CHECK bool follow_channel(const char *feed, const char *folder, const ApplyOptions *apply,
                               const FollowOptions *options, ApplyReport *applied,
                               FollowReport *report, Work *work, Error *error);

#endif
