/* A version's files, and where their bytes lie in a feed. shipdiff-feed(5) specifies it. */
#ifndef SHIPDIFF_CORE_FEED_LISTING_H
#define SHIPDIFF_CORE_FEED_LISTING_H

#include "core/base/array.h"
#include "core/feed/object.h"

#define LISTING_MAGIC "shipdiff listing"

enum {
    LISTING_FORMAT = 1,
    LISTING_MOST_PIECES = 16000000,
    BLOCK_MOST_BYTES = 4 << 20, /* unpacked */
    BLOCK_MOST_STORED_BYTES = 2 << 20
};

/* Listings store these numbers. */
typedef enum {
    LISTED_FILE,
    LISTED_LINK,
    LISTED_FOLDER, /* an empty one: the others are implied */
    LISTED_KIND_COUNT
} ListedKind;

/* A listing stores the kind and these in one byte. */
enum {
    LISTED_KIND_MASK = 3,
    LISTED_EXECUTABLE = 4,
    LISTED_MODE_UNKNOWN = 8,
    LISTED_KEPT = 16,
    LISTED_TINY = 32
};

typedef struct {
    const char *path;
    const char *target; /* of a link, else NULL */
    uint64_t size;
    uint32_t first_piece, piece_count;
    Digest sha256; /* of a file; none for a tiny one that was only read from a listing */
    uint8_t kind;  /* ListedKind */
    bool executable, mode_unknown;
    bool kept; /* the player owns it */
    bool tiny; /* it has one piece, and its block's `tiny_sha256` stands in for its hash */
} ListingEntry;

typedef struct {
    uint64_t hash; /* see piece_hash; made from its place, if its file has no hash */
    uint32_t size;
    uint32_t block, offset; /* within the unpacked block */
} ListingPiece;

/* Whole zstd frames in a pack. */
typedef struct {
    uint64_t offset;
    uint32_t pack, stored_size, size;
    Digest sha256;      /* of the stored bytes */
    Digest tiny_sha256; /* see tiny_files_hash; none if it holds no tiny file */
} ListingBlock;

/* Starts zeroed. */
typedef struct {
    ARRAY(ListingEntry) entries; /* sorted by path, as by strcmp */
    ARRAY(ListingPiece) pieces;  /* each file's, in order */
    ARRAY(ListingBlock) blocks;  /* by pack, then by offset; they do not overlap */
    ARRAY(ObjectRef) packs;      /* all the objects that it needs, besides itself */
    Arena strings;
} Listing;

typedef struct {
    uint64_t files, bytes; /* links count as files */
    uint64_t block_bytes;  /* what a fresh install downloads, besides the listing */
} ListingTotals;

/*
 * Reads a listing object whose hash was checked. What it accepts has safe paths, none of them
 * beneath a file or link, and pieces that lie within their blocks. Free it also after a failure.
 */
MUST_CHECK bool listing_read(Source *object, Listing *listing, Error *error);
void listing_free(Listing *listing);

/* NULL if it has no entry at that path. */
const ListingEntry *listing_find(const Listing *listing, const char *path);
/* Whether it has a file or link at that path that the player does not own. */
bool listing_has_studios_file(const Listing *listing, const char *path);
ListingTotals listing_totals(const Listing *listing);

#endif
