/* The paths that other versions of a channel had, and one version lacks. */
#ifndef SHIPDIFF_CORE_FEED_RETIRED_H
#define SHIPDIFF_CORE_FEED_RETIRED_H

#include "core/base/array.h"
#include "core/feed/listing.h"
#include "core/io/source.h"

#define RETIRED_MAGIC "shipdiff retired"

enum {
    RETIRED_FORMAT = 1
};

/*
 * What a path has been: its kinds on the channel, and whose it was anywhere in the feed. A file
 * that the channel's version lists is RETIRED_KEPT only while it is the player's on this channel.
 */
enum {
    RETIRED_FILE = 1, /* or a link */
    RETIRED_FOLDER = 2,
    RETIRED_KEPT = 4 /* the player's, so it stays */
};

typedef struct {
    const char *path;
    uint8_t was;
} RetiredPath;

/* Starts zeroed. */
typedef struct {
    ARRAY(RetiredPath) paths; /* as read, sorted as by strcmp */
    Arena strings;
} Retired;

/* Appends the paths of an object whose hash was checked. Free `retired` also after a failure. */
MUST_CHECK bool retired_read(Source *object, Retired *retired, Error *error);
void retired_free(Retired *retired);

void retired_add(Retired *known, const char *path, uint8_t was);
/* Appends every path of a listing. */
void retired_gather(Retired *known, const Listing *listing);
/* Sorts the paths, and leaves each once, with all that it has been. */
void retired_join_repeats(Retired *known);
/* Among sorted paths. NULL if it is not there. */
const RetiredPath *retired_find(const Retired *known, const char *path);
/*
 * Gives the player the files of a channel's listing that its retired paths say are still theirs,
 * as after a release was taken back.
 */
void retired_mark_kept(const Retired *retired, Listing *listing);

#endif
