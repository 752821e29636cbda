#include "core/feed/tiny_files.h"

#include "core/base/memory.h"

static uint32_t block_of(const Listing *listing, uint32_t entry)
{
    return listing->pieces.items[listing->entries.items[entry].first_piece].block;
}

static int order_by_block(uint32_t left, uint32_t right, const void *listing)
{
    return ORDER_OF(block_of(listing, left), block_of(listing, right));
}

bool tiny_files_each(const Listing *listing, TinyFilesVisitor *visit, void *context, Error *error)
{
    ARRAY(uint32_t) tiny = {0};
    for (uint32_t i = 0; i < listing->entries.count; i++)
        if (listing->entries.items[i].tiny)
            array_push(&tiny, i);
    sort_indices(tiny.items, tiny.count, order_by_block, listing);
    bool ok = true;
    for (size_t at = 0; ok && at < tiny.count;) {
        TinyFiles files = {.block = block_of(listing, tiny.items[at]), .entries = tiny.items + at};
        for (; at < tiny.count && block_of(listing, tiny.items[at]) == files.block; at++)
            files.count++;
        ok = visit(context, &files, error);
    }
    array_free(&tiny);
    return ok;
}

Digest tiny_files_hash(const TinyFiles *files, const Digest *by_entry)
{
    Buffer hashes = {0};
    for (size_t i = 0; i < files->count; i++)
        buffer_append(&hashes, by_entry[files->entries[i]].bytes, DIGEST_BYTES);
    const Digest hash = digest_of_bytes(DIGEST_SHA256, hashes.bytes, hashes.size);
    buffer_free(&hashes);
    return hash;
}
