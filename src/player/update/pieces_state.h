/* What the files behind pieces_input.h share. */
#ifndef SHIPDIFF_PLAYER_UPDATE_PIECES_STATE_H
#define SHIPDIFF_PLAYER_UPDATE_PIECES_STATE_H

#include "core/feed/pieces.h"
#include "player/update/pieces_input.h"

typedef enum {
    FOUND_UNSEEN, /* the request leaves the path out */
    FOUND_RIGHT,
    FOUND_PLAYERS, /* the player owns it, and it is there */
    FOUND_OTHER_MODE,
    FOUND_OTHER_CONTENT, /* a file, where a file belongs */
    FOUND_WRONG          /* nothing, or any other thing */
} Found;

/* Where the install has a piece. */
typedef struct {
    const char *path; /* NULL if nowhere */
    uint64_t offset;
} LocalPiece;

struct PiecesInput {
    PiecesRequest request;
    uint8_t *found;  /* Found, by entry of the listing */
    Actions actions; /* the removals come first */
    size_t removals;
    size_t changes;
    Pieces wanted;     /* those of the files that are to be written, each once, sorted */
    LocalPiece *local; /* by wanted piece */
    ARRAY(RemotePart) parts;
};

/* A download that is to go once it is used up. */
typedef struct {
    Digest sha256;
    atomic_size_t uses; /* that are left */
} HeldBlock;

typedef ARRAY(HeldBlock) HeldBlocks;

RemotePart pieces_part_of(const Listing *listing, const ListingBlock *block);

/* Fills in what was found, and the actions. */
MUST_CHECK bool pieces_survey(PiecesInput *input, Error *error);
/* Fills in the wanted pieces, and where the install has them. */
MUST_CHECK bool pieces_find_local(PiecesInput *input, Error *error);
/* NULL if the piece is to come from its block. */
const LocalPiece *pieces_local(const PiecesInput *input, const ListingPiece *piece);

/* After the download. Leaves `held` empty if there is room for the `wanted` actions' files. */
MUST_CHECK bool pieces_plan_room(const PiecesInput *input, const bool *wanted, HeldBlocks *held,
                                 Error *error);
/* Call it from any thread, each time that a piece has been read. */
MUST_CHECK bool pieces_use_up(const PiecesInput *input, const HeldBlocks *held,
                              const ListingPiece *piece, Error *error);

#endif
