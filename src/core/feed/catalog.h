/* The list of a feed's versions and patches. shipdiff-feed(5) specifies it. */
#ifndef SHIPDIFF_CORE_FEED_CATALOG_H
#define SHIPDIFF_CORE_FEED_CATALOG_H

#include "core/feed/names.h"
#include "core/feed/object.h"

#define CATALOG_KIND "shipdiff-catalog"

enum {
    FEED_FORMAT = 1,
    CATALOG_BYTES = 16 << 20,
    CATALOG_VERSIONS = 20000 /* and as many patches */
};

typedef struct {
    FeedName name;
    uint64_t date;           /* seconds since 1970, UTC */
    uint64_t bytes, files;   /* as installed */
    uint64_t download_bytes; /* of a fresh install */
    ObjectRef listing;       /* not set once the version is pruned */
} FeedVersion;

/* A compact patch. It has no signature of its own: the reference vouches for it. */
typedef struct {
    FeedName from, to;
    ObjectRef object;
    bool goes_back; /* to a version that was published earlier; only a catalog tells */
} FeedPatch;

/* What is left of a pruned version, so that an install that leaves its channel can drop its files.
 */
typedef struct {
    ObjectRef listing; /* which is gone, but which the install's record names */
    ObjectRef paths;   /* as retired paths */
} PrunedVersion;

/* Starts zeroed. */
typedef struct {
    uint64_t counter;
    ARRAY(FeedVersion) versions; /* in the order of publishing */
    ARRAY(FeedPatch) patches;    /* each leads from a listed version to another */
    ARRAY(PrunedVersion) pruned;
    ObjectRef
        owned; /* what players owned in the versions so far, as retired paths; may be not set */
} Catalog;

/* A failure is an ERROR_FORMAT that does not name the file. Free the catalog either way. */
MUST_CHECK bool catalog_parse(const uint8_t *bytes, size_t size, Catalog *catalog, Error *error);
void catalog_free(Catalog *catalog);

/* NULL if there is none. A pruned version is found too. */
const FeedVersion *catalog_find(const Catalog *catalog, const char *name);
const FeedPatch *catalog_find_patch(const Catalog *catalog, const char *from, const char *to);
/* NULL unless a version with that listing was pruned. */
const ObjectRef *catalog_find_pruned_paths(const Catalog *catalog, const ObjectRef *listing);

#endif
