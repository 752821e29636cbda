/* The bytes of one version's files, in a feed that is a folder. */
#ifndef SHIPDIFF_STUDIO_TREE_FEED_FILES_H
#define SHIPDIFF_STUDIO_TREE_FEED_FILES_H

#include "core/feed/retired.h"

typedef struct FeedFiles FeedFiles;

/* A listing or retired paths, checked against the reference and held in memory. */
MUST_CHECK bool feed_files_open_object(const char *feed, const ObjectRef *object, Source **source,
                                       Error *error);
/* Appends the retired paths of an object, if that is set. */
MUST_CHECK bool feed_files_read_paths(const char *feed, const ObjectRef *object, Retired *paths,
                                      Error *error);

/* Appends a block's stored bytes to the empty `stored`, having checked their hash. */
MUST_CHECK bool feed_files_read_block(const char *feed, const Listing *listing,
                                      const ListingBlock *block, Buffer *stored, Error *error);
/* Gives tiny files and their pieces the hashes that the listing left out, from their blocks. */
MUST_CHECK bool feed_files_complete_listing(const char *feed, Listing *listing, Error *error);

/* Reads, checks and completes a listing of the feed. Free `listing` also after a failure. */
MUST_CHECK bool feed_files_read_listing(const char *feed, const ObjectRef *object, Listing *listing,
                                        Error *error);

/* Takes over the listing, and leaves it zeroed. */
NEVER_NULL FeedFiles *feed_files_new(const char *feed, Listing *listing);
/* Its sources last until they are released themselves. */
void feed_files_release(FeedFiles *files);
const Listing *feed_files_listing(const FeedFiles *files);

/* The file at this index of the entries. Any thread may open and read, at any offset. */
NEVER_NULL Source *feed_files_open(FeedFiles *files, size_t entry, const char *name);

#endif
