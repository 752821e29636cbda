/* Cutting a file where its content says, so that an edit changes only the pieces around it. */
#ifndef SHIPDIFF_CORE_FEED_PIECES_H
#define SHIPDIFF_CORE_FEED_PIECES_H

#include "core/feed/listing.h"

enum {
    PIECE_LEAST_BYTES = 16 << 10, /* but for a file's last */
    PIECE_MOST_BYTES = 256 << 10,
    PIECE_HASH_BYTES = 8
};

typedef ARRAY(ListingPiece) Pieces;

/* The start of a piece's SHA-256. It only finds the piece: a file's own hash is the proof. */
uint64_t piece_hash(const Digest *sha256);
uint64_t piece_hash_bytes(const void *bytes, size_t size);

/* Appends the size and hash of each piece. `sha256`, unless it is NULL, gets the content's. */
MUST_CHECK bool pieces_cut(Source *content, Pieces *pieces, Digest *sha256, Work *work,
                           Error *error);

/* Sorts by hash and size, and keeps the first of those that are equal in both. */
void pieces_sort_unique(Pieces *pieces);
/* In pieces that are so sorted: the one with this hash and size, or NULL. */
ListingPiece *pieces_find(const Pieces *sorted, const ListingPiece *piece);

#endif
