/* The names of a feed's channels and versions. They are safe in a path, a URL and a terminal. */
#ifndef SHIPDIFF_CORE_FEED_NAMES_H
#define SHIPDIFF_CORE_FEED_NAMES_H

#include "core/base/error.h"

#define FEED_DEFAULT_CHANNEL "stable"

enum {
    FEED_NAME_BYTES = 64
};

typedef struct {
    char text[FEED_NAME_BYTES + 1];
} FeedName;

/* Each copies a valid name. The error says what a name may hold. */
MUST_CHECK bool feed_name_channel(const char *text, FeedName *name, Error *error);
MUST_CHECK bool feed_name_version(const char *text, FeedName *name, Error *error);

#endif
