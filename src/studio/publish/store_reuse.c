/* Which of a feed's blocks a new version shares with earlier ones. */
#include "studio/publish/store_draft.h"

/*
 * A fresh install downloads whole blocks, with the pieces in them that only earlier versions use.
 * A lower figure makes it smaller, and the feed larger.
 */
enum {
    MOST_WASTE_PERCENT = 11
};

typedef struct {
    uint32_t block;
    double wasted_share;
} BlockUse;

static int order_packs(uint32_t left, uint32_t right, const void *context)
{
    const Listing *listing = context;
    return digest_order(&listing->packs.items[left].hash, &listing->packs.items[right].hash);
}

static int order_blocks(uint32_t left_index, uint32_t right_index, const void *context)
{
    const Listing *listing = context;
    const ListingBlock *left = &listing->blocks.items[left_index],
                       *right = &listing->blocks.items[right_index];
    const int order = order_packs(left->pack, right->pack, listing);
    return order != 0 ? order : ORDER_OF(left->offset, right->offset);
}

static uint32_t *sort_blocks(const Listing *listing)
{
    uint32_t *sorted = memory_zeroed(listing->blocks.count + 1, sizeof *sorted);
    for (uint32_t i = 0; i < listing->blocks.count; i++)
        sorted[i] = i;
    sort_indices(sorted, listing->blocks.count, order_blocks, listing);
    return sorted;
}

static void take_places(ListingDraft *draft, const Listing *earlier)
{
    Listing *listing = &draft->listing;
    const uint32_t first_pack = (uint32_t)listing->packs.count;
    const uint32_t first_block = (uint32_t)listing->blocks.count;
    for (size_t i = 0; i < earlier->packs.count; i++)
        array_push(&listing->packs, earlier->packs.items[i]);
    for (size_t i = 0; i < earlier->blocks.count; i++) {
        ListingBlock block = earlier->blocks.items[i];
        block.pack += first_pack;
        array_push(&listing->blocks, block);
    }
    for (size_t i = 0; i < earlier->pieces.count; i++) {
        ListingPiece *piece = pieces_find(&draft->distinct, &earlier->pieces.items[i]);
        if (piece && piece->block == NO_BLOCK) {
            *piece = earlier->pieces.items[i];
            piece->block += first_block;
        }
    }
}

/* Where the draft has one block several times, its pieces all come to name the first. */
static void join_equal_blocks(ListingDraft *draft)
{
    const Listing *listing = &draft->listing;
    uint32_t *sorted = sort_blocks(listing);
    uint32_t *first = memory_zeroed(listing->blocks.count + 1, sizeof *first);
    for (size_t i = 0; i < listing->blocks.count; i++)
        first[sorted[i]] = i > 0 && order_blocks(sorted[i - 1], sorted[i], listing) == 0
                               ? first[sorted[i - 1]]
                               : sorted[i];
    for (size_t i = 0; i < draft->distinct.count; i++) {
        ListingPiece *piece = &draft->distinct.items[i];
        if (piece->block != NO_BLOCK)
            piece->block = first[piece->block];
    }
    free(first);
    free(sorted);
}

/* By block: how many of its unpacked bytes the draft uses. */
static uint32_t *count_used_bytes(const ListingDraft *draft)
{
    uint32_t *used = memory_zeroed(draft->listing.blocks.count + 1, sizeof *used);
    for (size_t i = 0; i < draft->distinct.count; i++)
        if (draft->distinct.items[i].block != NO_BLOCK)
            used[draft->distinct.items[i].block] += draft->distinct.items[i].size;
    return used;
}

static int order_most_wasted_first(const void *left, const void *right)
{
    return ORDER_OF(((const BlockUse *)right)->wasted_share,
                    ((const BlockUse *)left)->wasted_share);
}

/* What the new pieces will take is not known yet. Counting none of it errs to a small install. */
static void give_up_wasteful_blocks(ListingDraft *draft)
{
    const Listing *listing = &draft->listing;
    uint32_t *used = count_used_bytes(draft);
    ARRAY(BlockUse) uses = {0};
    double wasted = 0, useful = 0;
    for (uint32_t i = 0; i < listing->blocks.count; i++) {
        const ListingBlock *block = &listing->blocks.items[i];
        if (used[i] == 0)
            continue;
        const double share = 1 - (double)used[i] / block->size;
        array_push(&uses, (BlockUse){i, share});
        wasted += share * block->stored_size;
        useful += (1 - share) * block->stored_size;
    }
    array_sort(&uses, order_most_wasted_first);
    for (size_t i = 0; i < uses.count && wasted * 100 > useful * MOST_WASTE_PERCENT; i++) {
        const BlockUse *use = &uses.items[i];
        wasted -= use->wasted_share * listing->blocks.items[use->block].stored_size;
        used[use->block] = 0;
    }
    for (size_t i = 0; i < draft->distinct.count; i++) {
        ListingPiece *piece = &draft->distinct.items[i];
        if (piece->block != NO_BLOCK && used[piece->block] == 0)
            piece->block = NO_BLOCK;
    }
    array_free(&uses);
    free(used);
}

void store_reuse(ListingDraft *draft, const Listing *earlier, size_t count)
{
    for (size_t i = 0; i < count; i++)
        take_places(draft, &earlier[i]);
    join_equal_blocks(draft);
    give_up_wasteful_blocks(draft);
}

void store_drop_unused(ListingDraft *draft)
{
    join_equal_blocks(draft);
    Listing *listing = &draft->listing;
    Listing kept = {0};
    uint32_t *used = count_used_bytes(draft), *sorted = sort_blocks(listing);
    uint32_t *renumbered = memory_zeroed(listing->blocks.count + 1, sizeof *renumbered);
    for (size_t i = 0; i < listing->blocks.count; i++) {
        if (used[sorted[i]] == 0)
            continue;
        ListingBlock block = listing->blocks.items[sorted[i]];
        const ObjectRef *pack = &listing->packs.items[block.pack];
        if (kept.packs.count == 0 || !object_equal(pack, &kept.packs.items[kept.packs.count - 1]))
            array_push(&kept.packs, *pack);
        block.pack = (uint32_t)kept.packs.count - 1;
        renumbered[sorted[i]] = (uint32_t)kept.blocks.count;
        array_push(&kept.blocks, block);
    }
    for (size_t i = 0; i < listing->pieces.count; i++) {
        ListingPiece *piece = &listing->pieces.items[i];
        *piece = *pieces_find(&draft->distinct, piece);
        piece->block = renumbered[piece->block];
    }
    array_free(&listing->blocks);
    array_free(&listing->packs);
    listing->blocks = kept.blocks;
    listing->packs = kept.packs;
    free(renumbered);
    free(sorted);
    free(used);
}
