/* A feed on a local disk as its owner sees it: all channels, and the newest catalog. */
#ifndef SHIPDIFF_CORE_FEED_FOLDER_H
#define SHIPDIFF_CORE_FEED_FOLDER_H

#include "core/feed/channel.h"

enum {
    FEED_CHANNEL_COUNT = 1000
};

/* Starts zeroed. */
typedef struct {
    char *path;
    ARRAY(Channel) channels; /* by name; all have one key */
    Catalog catalog;
    size_t newest; /* a channel that names `catalog`, if there is any channel */
} FeedFolder;

/* Whether `path` has the folder of objects and a file that starts as a channel's. */
bool feed_folder_recognise(const char *path);

/* A folder without channels is an empty feed. Free it also after a failure. */
MUST_CHECK bool feed_folder_open(const char *path, FeedFolder *feed, Error *error);
void feed_folder_free(FeedFolder *feed);

/* NULL if there is none. */
const Channel *feed_folder_channel(const FeedFolder *feed, const char *name);
/* By its own name, or a channel's. Fails for one that is unknown or pruned. */
MUST_CHECK bool feed_folder_version(const FeedFolder *feed, const char *name,
                                    const FeedVersion **version, Error *error);

#endif
