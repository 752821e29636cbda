/* A listing on its way into a feed, and the steps of store_target. */
#ifndef SHIPDIFF_STUDIO_PUBLISH_STORE_DRAFT_H
#define SHIPDIFF_STUDIO_PUBLISH_STORE_DRAFT_H

#include "core/feed/pieces.h"
#include "studio/publish/store.h"

#define NO_BLOCK UINT32_MAX

typedef struct {
    const char *feed;
    const Plan *plan;
    StoreHistory history;
    Work *work;
    Listing listing;   /* until the last step, it also has blocks and packs that it does not use */
    EntryList origins; /* by entry of the listing */
    Pieces distinct;   /* each piece once, sorted, with its place or NO_BLOCK */
} ListingDraft;

/* Lists the target, and cuts its files. No piece has a place yet. */
MUST_CHECK bool store_list_target(ListingDraft *draft, Error *error);
/* The content of the file at this index of the listing's entries. */
MUST_CHECK bool store_open_file(const ListingDraft *draft, size_t index, Source **content,
                                Error *error);
/* Gives pieces the places that they have in earlier listings, where that is worth it. */
MUST_CHECK bool store_reuse(ListingDraft *draft, const Listing *earlier, size_t count,
                            Error *error);
/*
 * Where whole frames of a block hold none of its `pieces`, moves those to new blocks that span only
 * the other frames. The pack stays as it is. The pieces are in rising order of their offsets.
 */
MUST_CHECK bool store_narrow_block(ListingDraft *draft, ListingPiece *const *pieces, size_t count,
                                   Error *error);
/* Writes the pieces that have no place into new packs. */
MUST_CHECK bool store_pack(ListingDraft *draft, Error *error);
/* Gives the listing's pieces their places, and drops the blocks and packs that hold none. */
void store_drop_unused(ListingDraft *draft);
/* Marks the files that are to share a hash, and gives their blocks that hash. */
MUST_CHECK bool store_choose_tiny_files(Listing *listing, Error *error);
MUST_CHECK bool store_write_listing(const char *feed, const Listing *listing, ObjectRef *object,
                                    Error *error);

#endif
