/* Bringing any install to a listing, from what it has and from a feed's blocks. */
#ifndef SHIPDIFF_PLAYER_UPDATE_PIECES_INPUT_H
#define SHIPDIFF_PLAYER_UPDATE_PIECES_INPUT_H

#include "core/feed/listing.h"
#include "core/feed/retired.h"
#include "player/install/input.h"
#include "player/update/remote.h"

typedef struct PiecesInput PiecesInput;

/* All is borrowed until pieces_input_free. */
typedef struct {
    const Install *install; /* settled */
    const Listing *listing;
    const Retired *retired;
    Remote *remote;    /* update_run needs remote_keep_in first */
    const Notes *only; /* the paths to look at, in any order; NULL for all */
    Work *work;
} PiecesRequest;

/* Reads the install to find what it lacks. It writes nothing. */
MUST_CHECK bool pieces_input_new(const PiecesRequest *request, PiecesInput **input, Error *error);
void pieces_input_free(PiecesInput *input);

/* How many paths are not as the listing has them. */
size_t pieces_input_changes(const PiecesInput *input);
/* The bytes of the blocks that it needs. */
uint64_t pieces_input_download_bytes(const PiecesInput *input);

/* For update_run, but not for a dry run. The versions are "". Its `prepare` downloads. */
UpdateInput pieces_input_for_update(PiecesInput *input);

#endif
