#include "core/feed/listing.h"

#include <string.h>

#include "core/base/limits.h"
#include "core/feed/pieces.h"
#include "core/feed/table.h"

static Digest read_digest(Cursor *cursor)
{
    Digest digest = {.kind = DIGEST_SHA256};
    const uint8_t *bytes = cursor_bytes(cursor, DIGEST_BYTES);
    if (bytes)
        memcpy(digest.bytes, bytes, DIGEST_BYTES);
    return digest;
}

static bool read_blocks(Cursor *cursor, uint64_t pack_size, Listing *listing, Error *error)
{
    size_t count = 0;
    if (!table_read_count(cursor, LISTING_MOST_PIECES - listing->blocks.count, "blocks", &count,
                          error))
        return false;
    uint64_t end = 0;
    for (size_t i = 0; i < count; i++) {
        const uint64_t gap = cursor_varint(cursor);
        const uint64_t stored_size = cursor_varint(cursor);
        const uint64_t size = cursor_varint(cursor);
        if (size == 0 || size > BLOCK_MOST_BYTES || stored_size == 0 ||
            stored_size > BLOCK_MOST_STORED_BYTES)
            return error_format(error, "damaged: a block is empty, or too large");
        if (gap > pack_size - end || stored_size > pack_size - end - gap)
            return error_format(error, "damaged: a block lies outside its pack");
        array_push(&listing->blocks, (ListingBlock){.offset = end + gap,
                                                    .pack = (uint32_t)listing->packs.count,
                                                    .stored_size = (uint32_t)stored_size,
                                                    .size = (uint32_t)size,
                                                    .sha256 = read_digest(cursor)});
        end += gap + stored_size;
    }
    return true;
}

static bool read_packs(Cursor *cursor, Listing *listing, Error *error)
{
    size_t count = 0;
    if (!table_read_count(cursor, LISTING_MOST_PIECES, "packs", &count, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        ObjectRef pack = {.hash = read_digest(cursor)};
        pack.size = cursor_varint(cursor);
        if (!read_blocks(cursor, pack.size, listing, error))
            return false;
        array_push(&listing->packs, pack);
    }
    return true;
}

static bool read_paths(Cursor *cursor, Listing *listing, Error *error)
{
    size_t count = 0;
    if (!table_read_count(cursor, LIMIT_SCRIPT_ACTIONS, "paths", &count, error))
        return false;
    const char *path = "";
    for (size_t i = 0; i < count; i++) {
        if (!table_read_path(cursor, path, &path, error))
            return false;
        array_push(&listing->entries, (ListingEntry){.path = arena_copy(&listing->strings, path)});
    }
    return true;
}

static bool read_kind(Cursor *cursor, ListingEntry *entry, Arena *strings, Error *error)
{
    static const unsigned allowed[] = {[LISTED_FILE] = LISTED_EXECUTABLE | LISTED_MODE_UNKNOWN |
                                                       LISTED_KEPT | LISTED_TINY,
                                       [LISTED_LINK] = LISTED_KEPT,
                                       [LISTED_FOLDER] = 0};
    const unsigned flags = (unsigned)cursor_le(cursor, 1), kind = flags & LISTED_KIND_MASK;
    if (kind >= LISTED_KIND_COUNT || (flags & ~(allowed[kind] | LISTED_KIND_MASK)) != 0)
        return error_format(error, "damaged: \"%.200s\" is of no known kind", entry->path);
    entry->kind = (uint8_t)kind;
    entry->executable = flags & LISTED_EXECUTABLE;
    entry->mode_unknown = flags & LISTED_MODE_UNKNOWN;
    entry->kept = flags & LISTED_KEPT;
    entry->tiny = flags & LISTED_TINY;
    if (kind != LISTED_LINK)
        return true;
    entry->target = arena_copy(strings, cursor_text(cursor));
    entry->size = strlen(entry->target);
    return (entry->size > 0 && entry->size <= LIMIT_PATH_BYTES) ||
           error_format(error, "the target of the symlink \"%.200s\" is empty, or too long",
                        entry->path);
}

static bool read_piece_sizes(Cursor *cursor, ListingEntry *file, Listing *listing, Error *error)
{
    size_t count = 0;
    if (!table_read_count(cursor, LISTING_MOST_PIECES - listing->pieces.count, "pieces", &count,
                          error))
        return false;
    if (file->tiny && (count != 1 || file->kept))
        return error_format(error, "damaged: \"%.200s\" cannot be a tiny file", file->path);
    file->first_piece = (uint32_t)listing->pieces.count;
    file->piece_count = (uint32_t)count;
    for (size_t i = 0; i < count; i++) {
        const uint64_t size = cursor_varint(cursor);
        if (size == 0 || size > PIECE_MOST_BYTES)
            return error_format(error, "damaged: a piece of \"%.200s\" is empty, or too large",
                                file->path);
        array_push(&listing->pieces, (ListingPiece){.size = (uint32_t)size});
        file->size += size;
    }
    return true;
}

static bool read_places(Cursor *cursor, Listing *listing, Error *error)
{
    uint64_t block = 0, offset = 0;
    for (size_t i = 0; i < listing->pieces.count; i++) {
        ListingPiece *piece = &listing->pieces.items[i];
        const uint64_t jump = cursor_varint(cursor);
        if (jump > 0) {
            block = jump - 1;
            offset = cursor_varint(cursor);
        }
        if (block >= listing->blocks.count || offset > BLOCK_MOST_BYTES ||
            offset + piece->size > listing->blocks.items[block].size)
            return error_format(error, "damaged: a piece lies outside its block");
        piece->block = (uint32_t)block;
        piece->offset = (uint32_t)offset;
        offset += piece->size;
    }
    return true;
}

static void read_hashes(Cursor *cursor, ListingEntry *file, Listing *listing)
{
    if (file->tiny) {
        ListingPiece *piece = &listing->pieces.items[file->first_piece];
        piece->hash = (uint64_t)piece->block << 32 | piece->offset;
        listing->blocks.items[piece->block].tiny_sha256.kind = DIGEST_SHA256;
        return;
    }
    file->sha256 = read_digest(cursor);
    for (uint32_t i = 0; i < file->piece_count; i++)
        listing->pieces.items[file->first_piece + i].hash =
            file->piece_count == 1 ? piece_hash(&file->sha256)
                                   : cursor_le(cursor, PIECE_HASH_BYTES);
}

/* The first entry whose path is not before this one. */
static size_t lower_bound(const Listing *listing, const char *path)
{
    size_t low = 0;
    for (size_t high = listing->entries.count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (strcmp(listing->entries.items[middle].path, path) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool check_nothing_beneath(const Listing *listing, const ListingEntry *entry, Error *error)
{
    char folder[LIMIT_PATH_BYTES + sizeof "/"];
    const size_t size = strlen(entry->path);
    memcpy(folder, entry->path, size);
    memcpy(folder + size, "/", sizeof "/");
    const size_t next = lower_bound(listing, folder);
    return next == listing->entries.count ||
           strncmp(listing->entries.items[next].path, folder, size + 1) != 0 ||
           error_format(error,
                        "the path \"%.200s\" leads through a file, a symlink or an empty folder",
                        listing->entries.items[next].path);
}

static bool read_body(Cursor *cursor, Listing *listing, Error *error)
{
    bool ok = read_packs(cursor, listing, error) && read_paths(cursor, listing, error);
    ListingEntry *entries = listing->entries.items;
    const size_t count = listing->entries.count;
    for (size_t i = 0; ok && i < count; i++)
        ok = read_kind(cursor, &entries[i], &listing->strings, error) &&
             check_nothing_beneath(listing, &entries[i], error);
    for (size_t i = 0; ok && i < count; i++)
        if (entries[i].kind == LISTED_FILE)
            ok = read_piece_sizes(cursor, &entries[i], listing, error);
    ok = ok && read_places(cursor, listing, error);
    for (size_t i = 0; ok && i < count; i++)
        if (entries[i].kind == LISTED_FILE)
            read_hashes(cursor, &entries[i], listing);
    for (size_t i = 0; ok && i < listing->blocks.count; i++)
        if (listing->blocks.items[i].tiny_sha256.kind != DIGEST_NONE)
            listing->blocks.items[i].tiny_sha256 = read_digest(cursor);
    return ok && table_check_end(cursor, error);
}

bool listing_read(Source *object, Listing *listing, Error *error)
{
    Buffer body = {0};
    const bool ok = table_unpack(object, LISTING_MAGIC, LISTING_FORMAT, &body, error) &&
                    read_body(&(Cursor){.bytes = body.bytes, .size = body.size}, listing, error);
    buffer_free(&body);
    return ok || error_prefix(error, "%s", object->name);
}

void listing_free(Listing *listing)
{
    array_free(&listing->entries);
    array_free(&listing->pieces);
    array_free(&listing->blocks);
    array_free(&listing->packs);
    arena_free(&listing->strings);
    *listing = (Listing){0};
}

const ListingEntry *listing_find(const Listing *listing, const char *path)
{
    const size_t at = lower_bound(listing, path);
    return at < listing->entries.count && strcmp(listing->entries.items[at].path, path) == 0
               ? &listing->entries.items[at]
               : NULL;
}

bool listing_has_studios_file(const Listing *listing, const char *path)
{
    const ListingEntry *entry = listing_find(listing, path);
    return entry && entry->kind != LISTED_FOLDER && !entry->kept;
}

ListingTotals listing_totals(const Listing *listing)
{
    ListingTotals totals = {0};
    for (size_t i = 0; i < listing->entries.count; i++) {
        totals.files += listing->entries.items[i].kind != LISTED_FOLDER;
        totals.bytes += listing->entries.items[i].size;
    }
    for (size_t i = 0; i < listing->blocks.count; i++)
        totals.block_bytes += listing->blocks.items[i].stored_size;
    return totals;
}
