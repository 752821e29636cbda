/* Which of a feed's blocks a new version shares with earlier ones. */
#include "core/base/arithmetic.h"
#include "studio/publish/store_draft.h"

/*
 * A fresh install downloads whole blocks, with the pieces in them that only earlier versions use.
 * A lower figure makes it smaller, and the feed larger.
 */
enum {
    MOST_WASTE_PERCENT = 11,
    /* Any archive spends this on a small file's header, so a feed may waste it and be no larger. */
    SPARED_BYTES_PER_FILE = 4,
    SMALL_FILE_BYTES = 1024
};

/* Each block may take a request. None is narrowed once they are both this many and this small. */
enum {
    MANY_BLOCKS = 1500,
    SMALL_BLOCK_BYTES = 256 << 10
};

typedef struct {
    uint32_t block;
    double wasted_share;
} BlockUse;

/* Of the blocks in use, in stored bytes. */
typedef struct {
    ARRAY(BlockUse) uses; /* the most wasteful comes first */
    double wasted, useful, spared;
} Waste;

typedef ARRAY(ListingPiece *) PlacedPieces;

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
    if (order != 0)
        return order;
    return left->offset != right->offset ? ORDER_OF(left->offset, right->offset)
                                         : ORDER_OF(left->stored_size, right->stored_size);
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

static void give_up_unused_blocks(ListingDraft *draft, const uint32_t *used)
{
    for (size_t i = 0; i < draft->distinct.count; i++) {
        ListingPiece *piece = &draft->distinct.items[i];
        if (piece->block != NO_BLOCK && used[piece->block] == 0)
            piece->block = NO_BLOCK;
    }
}

/* One earlier version may have narrowed a block that another has whole. The more used one stays. */
static void give_up_overlapping_blocks(ListingDraft *draft)
{
    const Listing *listing = &draft->listing;
    uint32_t *used = count_used_bytes(draft), *sorted = sort_blocks(listing);
    uint32_t last = NO_BLOCK;
    for (size_t i = 0; i < listing->blocks.count; i++) {
        const uint32_t next = sorted[i];
        if (used[next] == 0)
            continue;
        const ListingBlock *blocks = listing->blocks.items;
        if (last != NO_BLOCK && order_packs(blocks[last].pack, blocks[next].pack, listing) == 0 &&
            blocks[next].offset < blocks[last].offset + blocks[last].stored_size)
            used[used[next] > used[last] ? last : next] = 0;
        if (used[next] > 0)
            last = next;
    }
    give_up_unused_blocks(draft, used);
    free(sorted);
    free(used);
}

/* What the new pieces will take is not known yet. Counting none of it errs to a small install. */
static Waste measure_waste(const ListingDraft *draft)
{
    const Listing *listing = &draft->listing;
    uint32_t *used = count_used_bytes(draft);
    Waste waste = {0};
    for (uint32_t i = 0; i < listing->blocks.count; i++) {
        const ListingBlock *block = &listing->blocks.items[i];
        if (used[i] == 0)
            continue;
        const double share = 1 - (double)used[i] / block->size;
        array_push(&waste.uses, (BlockUse){i, share});
        waste.wasted += share * block->stored_size;
        waste.useful += (1 - share) * block->stored_size;
    }
    for (size_t i = 0; i < draft->distinct.count; i++)
        if (draft->distinct.items[i].size <= SMALL_FILE_BYTES)
            waste.spared += SPARED_BYTES_PER_FILE;
    array_sort(&waste.uses, order_most_wasted_first);
    free(used);
    return waste;
}

static bool is_too_much(const Waste *waste)
{
    return (waste->wasted - waste->spared) * 100 > waste->useful * MOST_WASTE_PERCENT;
}

static int order_offsets(const void *left, const void *right)
{
    return ORDER_OF((*(ListingPiece *const *)left)->offset,
                    (*(ListingPiece *const *)right)->offset);
}

static PlacedPieces *list_pieces_by_block(const ListingDraft *draft)
{
    PlacedPieces *by_block = memory_zeroed(draft->listing.blocks.count + 1, sizeof *by_block);
    for (size_t i = 0; i < draft->distinct.count; i++)
        if (draft->distinct.items[i].block != NO_BLOCK)
            array_push(&by_block[draft->distinct.items[i].block], &draft->distinct.items[i]);
    return by_block;
}

static bool narrow_wasteful_blocks(ListingDraft *draft, Error *error)
{
    const Listing *listing = &draft->listing;
    const size_t count = listing->blocks.count;
    PlacedPieces *by_block = list_pieces_by_block(draft);
    Waste waste = measure_waste(draft);
    const size_t most = MAX(MANY_BLOCKS, (size_t)(waste.useful / SMALL_BLOCK_BYTES));
    size_t in_use = waste.uses.count;
    bool ok = true;
    for (size_t i = 0; ok && i < waste.uses.count && is_too_much(&waste) && in_use < most; i++) {
        const BlockUse *use = &waste.uses.items[i];
        if (use->wasted_share <= 0)
            break;
        PlacedPieces *pieces = &by_block[use->block];
        const size_t first = listing->blocks.count;
        array_sort(pieces, order_offsets);
        ok = store_narrow_block(draft, pieces->items, pieces->count, error);
        if (listing->blocks.count == first)
            continue;
        in_use += listing->blocks.count - first - 1;
        waste.wasted -= listing->blocks.items[use->block].stored_size;
        for (size_t added = first; added < listing->blocks.count; added++)
            waste.wasted += listing->blocks.items[added].stored_size;
    }
    for (size_t i = 0; i < count; i++)
        array_free(&by_block[i]);
    free(by_block);
    array_free(&waste.uses);
    return ok;
}

static void give_up_wasteful_blocks(ListingDraft *draft)
{
    uint32_t *used = count_used_bytes(draft);
    Waste waste = measure_waste(draft);
    for (size_t i = 0; i < waste.uses.count && is_too_much(&waste); i++) {
        const BlockUse *use = &waste.uses.items[i];
        waste.wasted -= use->wasted_share * draft->listing.blocks.items[use->block].stored_size;
        used[use->block] = 0;
    }
    give_up_unused_blocks(draft, used);
    array_free(&waste.uses);
    free(used);
}

bool store_reuse(ListingDraft *draft, const Listing *earlier, size_t count, Error *error)
{
    for (size_t i = 0; i < count; i++)
        take_places(draft, &earlier[i]);
    join_equal_blocks(draft);
    give_up_overlapping_blocks(draft);
    if (!narrow_wasteful_blocks(draft, error))
        return false;
    give_up_wasteful_blocks(draft);
    return true;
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
