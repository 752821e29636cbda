/* A feed's listing and retired paths: the input as an object, and as what an object unpacks to. */
#include <zstd.h>

#include "core/feed/listing.h"
#include "core/feed/retired.h"
#include "core/patch/script.h"
#include "tests/fuzz/fuzz.h"

static Source *wrap(const char *magic, uint8_t format, const uint8_t *bytes, size_t size)
{
    Buffer object = {0};
    buffer_append_text(&object, magic);
    buffer_append_byte(&object, format);
    const size_t start = object.size, room = ZSTD_compressBound(size);
    const size_t made = ZSTD_compress(buffer_extend(&object, room), room, bytes, size, 1);
    REQUIRE(!ZSTD_isError(made));
    buffer_truncate(&object, start + made);
    return source_from_buffer(&object, "object");
}

static void check_entry(const Listing *listing, const ListingEntry *entry)
{
    REQUIRE(!script_path_fault(entry->path) && listing_find(listing, entry->path) == entry);
    uint64_t size = 0;
    for (uint32_t i = 0; i < entry->piece_count; i++) {
        const ListingPiece *piece = &listing->pieces.items[entry->first_piece + i];
        const ListingBlock *block = &listing->blocks.items[piece->block];
        REQUIRE(piece->block < listing->blocks.count && block->pack < listing->packs.count);
        REQUIRE((uint64_t)piece->offset + piece->size <= block->size);
        REQUIRE(block->offset + block->stored_size <= listing->packs.items[block->pack].size);
        size += piece->size;
    }
    REQUIRE(entry->kind != LISTED_FILE || size == entry->size);
}

static void read_as_both(Source *object)
{
    Error error;
    Listing listing = {0};
    Retired retired = {0};
    if (listing_read(object, &listing, &error))
        for (size_t i = 0; i < listing.entries.count; i++)
            check_entry(&listing, &listing.entries.items[i]);
    if (retired_read(object, &retired, &error))
        for (size_t i = 0; i < retired.paths.count; i++)
            REQUIRE(!script_path_fault(retired.paths.items[i].path));
    listing_free(&listing);
    retired_free(&retired);
    source_release(object);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    read_as_both(source_from_copy(bytes, size, "object"));
    read_as_both(wrap(LISTING_MAGIC, LISTING_FORMAT, bytes, size));
    read_as_both(wrap(RETIRED_MAGIC, RETIRED_FORMAT, bytes, size));
    return 0;
}
