/*
 * Files so small that a hash for each would be much of their download. Those of a block share one.
 * That loses little, for a block is downloaded whole as soon as one of its files is wrong.
 */
#ifndef SHIPDIFF_CORE_FEED_TINY_FILES_H
#define SHIPDIFF_CORE_FEED_TINY_FILES_H

#include "core/feed/listing.h"

/* The tiny files of one block. */
typedef struct {
    uint32_t block;
    const uint32_t *entries; /* of the listing, rising */
    size_t count;
} TinyFiles;

typedef bool TinyFilesVisitor(void *context, const TinyFiles *files, Error *error);

/* Visits each block that has some, until one visit fails. */
MUST_CHECK bool tiny_files_each(const Listing *listing, TinyFilesVisitor *visit, void *context,
                                Error *error);

/* The SHA-256 of the files' hashes, one after another. `by_entry` has those. */
Digest tiny_files_hash(const TinyFiles *files, const Digest *by_entry);

#endif
