/* Which files of a listing go without a hash of their own. */
#include "core/feed/tiny_files.h"
#include "studio/publish/store_draft.h"

enum {
    FEWEST_TINY_FILES = 64, /* in a block */
    MOST_HASH_PERCENT = 2   /* of what the block stores */
};

typedef struct {
    Listing *listing;
    Digest *by_entry;
} Choice;

static bool choose_in_block(void *context, const TinyFiles *files, Error *error)
{
    (void)error;
    const Choice *choice = context;
    ListingBlock *block = &choice->listing->blocks.items[files->block];
    if (files->count >= FEWEST_TINY_FILES &&
        files->count * DIGEST_BYTES * 100 > (size_t)block->stored_size * MOST_HASH_PERCENT) {
        block->tiny_sha256 = tiny_files_hash(files, choice->by_entry);
        return true;
    }
    for (size_t i = 0; i < files->count; i++)
        choice->listing->entries.items[files->entries[i]].tiny = false;
    return true;
}

bool store_choose_tiny_files(Listing *listing, Error *error)
{
    Choice choice = {listing, memory_zeroed(listing->entries.count + 1, sizeof(Digest))};
    for (size_t i = 0; i < listing->blocks.count; i++)
        listing->blocks.items[i].tiny_sha256 = (Digest){0};
    for (size_t i = 0; i < listing->entries.count; i++) {
        ListingEntry *entry = &listing->entries.items[i];
        entry->tiny = entry->piece_count == 1 && entry->size < PIECE_LEAST_BYTES && !entry->kept;
        choice.by_entry[i] = entry->sha256;
    }
    const bool ok = tiny_files_each(listing, choose_in_block, &choice, error);
    free(choice.by_entry);
    return ok;
}
