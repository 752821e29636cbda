/*
 * Downloaded blocks stay until the update is committed, so that one which is killed resumes. Only
 * where the disk has no room for them beside the files does each go once it is used up.
 */
#include "player/update/pieces_state.h"

enum {
    SPARE_MIB = 64 /* for the journal, and for what others write meanwhile */
};

static int order_downloads(const void *left, const void *right)
{
    return digest_order(&((const HeldBlock *)left)->sha256, &((const HeldBlock *)right)->sha256);
}

/* Blocks with the same bytes are one download. */
static void list_downloads(const PiecesInput *input, HeldBlocks *held)
{
    for (size_t i = 0; i < input->parts.count; i++)
        array_push(held, (HeldBlock){.sha256 = input->parts.items[i].sha256});
    array_sort(held, order_downloads);
    size_t kept = 0;
    for (size_t i = 0; i < held->count; i++)
        if (kept == 0 || order_downloads(&held->items[kept - 1], &held->items[i]) != 0)
            held->items[kept++].sha256 = held->items[i].sha256;
    held->count = kept;
}

/* NULL if the piece comes from no download that is to go. */
static HeldBlock *download_of(const PiecesInput *input, const HeldBlocks *held,
                              const ListingPiece *piece)
{
    if (held->count == 0 || pieces_local(input, piece))
        return NULL;
    const uint32_t block = pieces_find(&input->wanted, piece)->block;
    const HeldBlock key = {.sha256 = input->request.listing->blocks.items[block].sha256};
    return bsearch(&key, held->items, held->count, sizeof key, order_downloads);
}

static bool is_short_of_room(const PiecesInput *input, const bool *wanted, bool *is_short,
                             Error *error)
{
    const Install *install = input->request.install;
    uint64_t available = 0, needed = MIB(SPARE_MIB);
    for (size_t i = 0; i < input->actions.count; i++)
        if (wanted[i])
            needed += input->actions.items[i].new_size + install->disk.block_bytes;
    const bool ok = install_free_space(install, &available, error);
    *is_short = available < needed;
    return ok;
}

bool pieces_plan_room(const PiecesInput *input, const bool *wanted, HeldBlocks *held, Error *error)
{
    const Listing *listing = input->request.listing;
    bool is_short = false;
    if (!is_short_of_room(input, wanted, &is_short, error))
        return false;
    if (is_short && !remote_is_folder(input->request.remote))
        list_downloads(input, held);
    for (size_t i = 0; held->count > 0 && i < input->actions.count; i++) {
        const ListingEntry *entry = listing_find(listing, input->actions.items[i].path);
        for (uint32_t at = 0; wanted[i] && at < entry->piece_count; at++) {
            HeldBlock *block =
                download_of(input, held, &listing->pieces.items[entry->first_piece + at]);
            if (block)
                block->uses++;
        }
    }
    return true;
}

bool pieces_use_up(const PiecesInput *input, const HeldBlocks *held, const ListingPiece *piece,
                   Error *error)
{
    HeldBlock *block = download_of(input, held, piece);
    return !block || --block->uses > 0 ||
           remote_drop_part(input->request.remote, &block->sha256, error);
}
