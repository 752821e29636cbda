#include "studio/tree/feed_files.h"

#include <string.h>

#include "core/base/arithmetic.h"
#include "core/base/scope.h"
#include "core/feed/blocks.h"
#include "core/feed/pieces.h"
#include "core/feed/table.h"
#include "core/feed/tiny_files.h"

enum {
    CACHE_MIB = 64
};

struct FeedFiles {
    char *feed;
    Listing listing;
    uint64_t *starts; /* by piece: its offset in its file */
    atomic_uint references;
    Lock lock; /* of the cache */
    BlockCache cache;
};

typedef struct {
    FeedFiles *files;
    const ListingEntry *entry;
} OpenFile;

/* Hashing the tiny files of a listing. */
typedef struct {
    const char *feed;
    Listing *listing;
    BlockCache cache;
    Digest *by_entry;
} Hashing;

static bool name_way_on(Error *error)
{
    char *cause = string_copy(error->message);
    error_write(error, ERROR_TROUBLE, 0,
                "%s; restore that object from a copy of the feed, such as the server's, or publish "
                "the next version with --from-scratch",
                cause);
    free(cause);
    return false;
}

bool feed_files_read_block(const char *feed, const Listing *listing, const ListingBlock *block,
                           Buffer *stored, Error *error)
{
    char *path = string_format("%s/%s", feed, object_path(&listing->packs.items[block->pack]).text);
    Source *source = NULL;
    const bool ok = source_open(path, &source, error) &&
                    source_append(source, block->offset, block->stored_size, stored, error) &&
                    object_check(&(ObjectRef){block->sha256, block->stored_size}, stored->bytes,
                                 stored->size, path, error);
    source_release(source);
    free(path);
    return ok || name_way_on(error);
}

static bool read_block_to_hash(void *context, const ListingBlock *block, Buffer *stored,
                               Error *error)
{
    const Hashing *hashing = context;
    return feed_files_read_block(hashing->feed, hashing->listing, block, stored, error);
}

static bool hash_tiny_files(void *context, const TinyFiles *files, Error *error)
{
    Hashing *hashing = context;
    const Listing *listing = hashing->listing;
    for (size_t i = 0; i < files->count; i++) {
        ListingEntry *entry = &listing->entries.items[files->entries[i]];
        ListingPiece *piece = &listing->pieces.items[entry->first_piece];
        const uint8_t *bytes = NULL;
        if (!block_cache_piece(&hashing->cache, piece, &bytes, error))
            return false;
        entry->sha256 = digest_of_bytes(DIGEST_SHA256, bytes, piece->size);
        hashing->by_entry[files->entries[i]] = entry->sha256;
        piece->hash = piece_hash(&entry->sha256);
    }
    const Digest found = tiny_files_hash(files, hashing->by_entry);
    return digest_equal(&found, &listing->blocks.items[files->block].tiny_sha256) ||
           error_format(error, "%s: damaged: \"%.200s\" and its neighbours are not as listed",
                        hashing->feed, listing->entries.items[files->entries[0]].path);
}

bool feed_files_complete_listing(const char *feed, Listing *listing, Error *error)
{
    Hashing hashing = {
        .feed = feed,
        .listing = listing,
        .cache = {.listing = listing, .read = read_block_to_hash, .context = &hashing},
        .by_entry = memory_zeroed(listing->entries.count + 1, sizeof(Digest))};
    const bool ok = tiny_files_each(listing, hash_tiny_files, &hashing, error);
    block_cache_free(&hashing.cache);
    free(hashing.by_entry);
    return ok;
}

bool feed_files_open_object(const char *feed, const ObjectRef *object, Source **source,
                            Error *error)
{
    Buffer bytes = {0};
    const bool ok = object_read(feed, object, MIB(TABLE_MOST_MIB), &bytes, error);
    char *name = string_format("%s/%s", feed, object_path(object).text);
    if (ok)
        *source = source_from_buffer(&bytes, name);
    free(name);
    buffer_free(&bytes);
    return ok;
}

bool feed_files_read_paths(const char *feed, const ObjectRef *object, Retired *paths, Error *error)
{
    Source *source = NULL;
    const bool ok =
        !object_is_set(object) || (feed_files_open_object(feed, object, &source, error) &&
                                   retired_read(source, paths, error));
    source_release(source);
    return ok;
}

bool feed_files_read_listing(const char *feed, const ObjectRef *object, Listing *listing,
                             Error *error)
{
    Source *source = NULL;
    const bool ok = feed_files_open_object(feed, object, &source, error) &&
                    listing_read(source, listing, error) &&
                    feed_files_complete_listing(feed, listing, error);
    source_release(source);
    return ok;
}

static bool read_block(void *context, const ListingBlock *block, Buffer *stored, Error *error)
{
    const FeedFiles *files = context;
    return feed_files_read_block(files->feed, &files->listing, block, stored, error);
}

FeedFiles *feed_files_new(const char *feed, Listing *listing)
{
    FeedFiles *files = memory_zeroed(1, sizeof *files);
    files->feed = string_copy(feed);
    files->listing = *listing;
    files->starts = memory_zeroed(listing->pieces.count + 1, sizeof *files->starts);
    for (size_t i = 0; i < listing->entries.count; i++) {
        const ListingEntry *entry = &listing->entries.items[i];
        for (uint32_t at = entry->first_piece; at + 1 < entry->first_piece + entry->piece_count;
             at++)
            files->starts[at + 1] = files->starts[at] + listing->pieces.items[at].size;
    }
    *listing = (Listing){0};
    atomic_init(&files->references, 1);
    lock_init(&files->lock);
    files->cache = (BlockCache){.listing = &files->listing,
                                .read = read_block,
                                .context = files,
                                .most_bytes = MIB(CACHE_MIB)};
    return files;
}

void feed_files_release(FeedFiles *files)
{
    if (!files || atomic_fetch_sub(&files->references, 1) > 1)
        return;
    block_cache_free(&files->cache);
    lock_destroy(&files->lock);
    listing_free(&files->listing);
    free(files->starts);
    free(files->feed);
    free(files);
}

const Listing *feed_files_listing(const FeedFiles *files)
{
    return &files->listing;
}

static uint32_t piece_at(const OpenFile *file, uint64_t offset)
{
    uint32_t low = file->entry->first_piece;
    for (uint32_t high = low + file->entry->piece_count; high - low > 1;) {
        const uint32_t middle = low + (high - low) / 2;
        if (file->files->starts[middle] <= offset)
            low = middle;
        else
            high = middle;
    }
    return low;
}

static bool read_file(Source *source, uint64_t offset, void *bytes, size_t size, Error *error)
{
    const OpenFile *file = source->state;
    FeedFiles *files = file->files;
    bool ok = true;
    size_t done = 0;
    lock_take(&files->lock);
    for (uint32_t at = piece_at(file, offset); ok && done < size; at++) {
        const ListingPiece *piece = &files->listing.pieces.items[at];
        const size_t skipped = (size_t)(offset + done - files->starts[at]);
        const size_t taken = MIN(size - done, piece->size - skipped);
        const uint8_t *content = NULL;
        ok = block_cache_piece(&files->cache, piece, &content, error);
        if (ok)
            memcpy((uint8_t *)bytes + done, content + skipped, taken);
        done += taken;
    }
    lock_release(&files->lock);
    /* The feed is at fault, so no caller may take this for a file in an unknown format. */
    if (!ok)
        error->kind = ERROR_TROUBLE;
    return ok;
}

static void close_file(void *state)
{
    OpenFile *file = state;
    feed_files_release(file->files);
    free(file);
}

Source *feed_files_open(FeedFiles *files, size_t entry, const char *name)
{
    static const SourceType type = {read_file, close_file};
    const ListingEntry *listed = &files->listing.entries.items[entry];
    if (listed->kind == LISTED_LINK)
        return source_from_copy(listed->target, (size_t)listed->size, name);
    OpenFile *file = memory_alloc(sizeof *file);
    *file = (OpenFile){files, listed};
    atomic_fetch_add(&files->references, 1);
    return source_new(&type, file, listed->size, name);
}
