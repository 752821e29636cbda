/* Writing listings and retired paths, as core/feed reads them. */
#include <string.h>
#include <zstd.h>

#include "core/base/limits.h"
#include "core/feed/table.h"
#include "studio/publish/objects.h"
#include "studio/publish/store_draft.h"

enum {
    TABLE_LEVEL = 16
};

/* Frees `body`. */
static bool add_table(const char *feed, const char *magic, uint8_t format, Buffer *body,
                      ObjectRef *object, Error *error)
{
    Buffer table = {0};
    buffer_append_text(&table, magic);
    buffer_append_byte(&table, format);
    const size_t start = table.size, room = ZSTD_compressBound(body->size);
    bool ok = start + room <= MIB(TABLE_MOST_MIB) ||
              error_set(error, "the version's list of paths is larger than the limit of %d MB",
                        TABLE_MOST_MIB);
    const size_t size =
        ok ? ZSTD_compress(buffer_extend(&table, room), room, body->bytes, body->size, TABLE_LEVEL)
           : 0;
    if (ZSTD_isError(size))
        ok = error_set(error, "cannot compress: %s", ZSTD_getErrorName(size));
    ok = ok && objects_add_bytes(feed, table.bytes, start + size, object, error);
    buffer_free(&table);
    buffer_free(body);
    return ok;
}

static void put_text(Buffer *out, const char *text)
{
    buffer_append(out, text, strlen(text) + 1);
}

static void put_packs(Buffer *out, const Listing *listing)
{
    const ListingBlock *blocks = listing->blocks.items;
    binary_append_varint(out, listing->packs.count);
    for (size_t pack = 0, at = 0; pack < listing->packs.count; pack++) {
        size_t after = at;
        while (after < listing->blocks.count && blocks[after].pack == pack)
            after++;
        buffer_append(out, listing->packs.items[pack].hash.bytes, DIGEST_BYTES);
        binary_append_varint(out, listing->packs.items[pack].size);
        binary_append_varint(out, after - at);
        for (uint64_t end = 0; at < after; at++) {
            binary_append_varint(out, blocks[at].offset - end);
            binary_append_varint(out, blocks[at].stored_size);
            binary_append_varint(out, blocks[at].size);
            buffer_append(out, blocks[at].sha256.bytes, DIGEST_BYTES);
            end = blocks[at].offset + blocks[at].stored_size;
        }
    }
}

static void put_kind(Buffer *out, const ListingEntry *entry)
{
    buffer_append_byte(out, (uint8_t)(entry->kind | (entry->executable ? LISTED_EXECUTABLE : 0) |
                                      (entry->mode_unknown ? LISTED_MODE_UNKNOWN : 0) |
                                      (entry->kept ? LISTED_KEPT : 0) |
                                      (entry->tiny ? LISTED_TINY : 0)));
    if (entry->kind == LISTED_LINK)
        put_text(out, entry->target);
}

static void put_piece_sizes(Buffer *out, const Listing *listing, const ListingEntry *file)
{
    binary_append_varint(out, file->piece_count);
    for (uint32_t i = 0; i < file->piece_count; i++)
        binary_append_varint(out, listing->pieces.items[file->first_piece + i].size);
}

static void put_places(Buffer *out, const Listing *listing)
{
    ListingPiece previous = {0};
    for (size_t i = 0; i < listing->pieces.count; i++) {
        const ListingPiece *piece = &listing->pieces.items[i];
        const bool follows =
            piece->block == previous.block && piece->offset == previous.offset + previous.size;
        binary_append_varint(out, follows ? 0 : piece->block + 1);
        if (!follows)
            binary_append_varint(out, piece->offset);
        previous = *piece;
    }
}

static void put_hashes(Buffer *out, const Listing *listing, const ListingEntry *file)
{
    buffer_append(out, file->sha256.bytes, DIGEST_BYTES);
    for (uint32_t i = 0; file->piece_count > 1 && i < file->piece_count; i++)
        binary_append_le(out, PIECE_HASH_BYTES, listing->pieces.items[file->first_piece + i].hash);
}

bool store_write_listing(const char *feed, const Listing *listing, ObjectRef *object, Error *error)
{
    const ListingEntry *entries = listing->entries.items;
    const size_t count = listing->entries.count;
    Buffer body = {0};
    put_packs(&body, listing);
    binary_append_varint(&body, count);
    for (size_t i = 0; i < count; i++)
        put_text(&body, entries[i].path);
    for (size_t i = 0; i < count; i++)
        put_kind(&body, &entries[i]);
    for (size_t i = 0; i < count; i++)
        if (entries[i].kind == LISTED_FILE)
            put_piece_sizes(&body, listing, &entries[i]);
    put_places(&body, listing);
    for (size_t i = 0; i < count; i++)
        if (entries[i].kind == LISTED_FILE && !entries[i].tiny)
            put_hashes(&body, listing, &entries[i]);
    for (size_t i = 0; i < listing->blocks.count; i++)
        if (listing->blocks.items[i].tiny_sha256.kind != DIGEST_NONE)
            buffer_append(&body, listing->blocks.items[i].tiny_sha256.bytes, DIGEST_BYTES);
    return add_table(feed, LISTING_MAGIC, LISTING_FORMAT, &body, object, error);
}

/* A listed path that has been of another kind or owner is stored too, or the feed would forget
 * that. */
static bool is_worth_storing(const RetiredPath *retired, const Listing *listing)
{
    const ListingEntry *entry = listing_find(listing, retired->path);
    return !entry || (retired->was & RETIRED_KEPT && !entry->kept) ||
           retired->was & (entry->kind == LISTED_FOLDER ? RETIRED_FILE : RETIRED_FOLDER);
}

bool store_retired(const char *feed, Retired *known, const Listing *listing, ObjectRef *object,
                   Error *error)
{
    retired_join_repeats(known);
    size_t count = 0;
    for (size_t i = 0; i < known->paths.count; i++)
        count += is_worth_storing(&known->paths.items[i], listing);
    if (count > LIMIT_SCRIPT_ACTIONS)
        return error_set(error, "%s: has more than the limit of %d retired paths; start a new feed",
                         feed, LIMIT_SCRIPT_ACTIONS);
    Buffer body = {0};
    binary_append_varint(&body, count);
    for (size_t i = 0; i < known->paths.count; i++) {
        const RetiredPath *retired = &known->paths.items[i];
        if (!is_worth_storing(retired, listing))
            continue;
        put_text(&body, retired->path);
        buffer_append_byte(&body, retired->was);
    }
    return add_table(feed, RETIRED_MAGIC, RETIRED_FORMAT, &body, object, error);
}
