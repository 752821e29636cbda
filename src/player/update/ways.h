/* The ways from an install to a channel's version: patches, or pieces. */
#ifndef SHIPDIFF_PLAYER_UPDATE_WAYS_H
#define SHIPDIFF_PLAYER_UPDATE_WAYS_H

#include "core/feed/channel.h"
#include "player/install/record.h"
#include "player/update/follow.h"
#include "player/update/remote.h"

/* One install meeting one channel file, whose signature and counter are checked. */
typedef struct {
    Install install;
    RecordedVersion installed;
    bool knows_channel; /* the install has followed it before, so a version's name is this feed's */
    Remote *remote;
    Channel channel;
    const ApplyOptions *apply;
    ApplyReport *applied;
    FollowReport *report;
    Work *work;
} Follower;

/* Patches are never used for a repair: they look only at the files that they change. */
MUST_CHECK bool way_take_cheapest(Follower *follower, bool repair, Error *error);

/* Reads every file, and writes nothing. */
MUST_CHECK bool way_find_changes(const Follower *follower, bool *has_changes, Error *error);

#endif
