/* Writing new pieces into packs. Files are read in order, and packs are compressed in parallel. */
#include <zstd.h>

#include "core/base/arithmetic.h"
#include "core/base/scope.h"
#include "studio/publish/objects.h"
#include "studio/publish/store_draft.h"

enum {
    PACK_BYTES = 4 * BLOCK_MOST_BYTES, /* unpacked */
    MOST_PACKS_AT_ONCE = 16,
    BLOCK_LEVEL = 12,
    /* A repair downloads a whole block, so one ends once it has stored this much. */
    BLOCK_ENOUGH_STORED_BYTES = 768 << 10,
    /* A block is stored as many frames if that adds no more than this. See store_narrow_block. */
    MOST_FRAMING_PERCENT = 2
};

#define QUEUED (NO_BLOCK - 1)

/* What goes into one pack. Until it is filed, its pieces count blocks from its own first. */
typedef struct {
    Buffer plain;
    ARRAY(ListingPiece *) pieces;
    ARRAY(ListingBlock) blocks;
    ObjectRef object;
} Batch;

typedef struct {
    ListingDraft *draft;
    Batch batches[MOST_PACKS_AT_ONCE];
    size_t count, most;
} Packer;

static bool compress(ZSTD_CCtx *context, const uint8_t *bytes, size_t size, ZSTD_EndDirective step,
                     Buffer *pack, Error *error)
{
    ZSTD_inBuffer in = {bytes, size, 0};
    for (;;) {
        const size_t start = pack->size, room = ZSTD_CStreamOutSize();
        ZSTD_outBuffer out = {buffer_extend(pack, room), room, 0};
        const size_t left = ZSTD_compressStream2(context, &out, &in, step);
        buffer_truncate(pack, start + out.pos);
        if (ZSTD_isError(left))
            return error_set(error, "cannot compress: %s", ZSTD_getErrorName(left));
        if (step == ZSTD_e_end ? left == 0 : in.pos == in.size)
            return true;
    }
}

/* Ends a frame with each piece that makes it large enough. */
static bool compress_frames(ZSTD_CCtx *context, int level, ListingPiece *const *pieces,
                            size_t count, const uint8_t *plain, Buffer *frames, Error *error)
{
    for (size_t i = 0, size = 0; i < count; i++) {
        size += pieces[i]->size;
        if (size < PIECE_LEAST_BYTES && i + 1 < count)
            continue;
        const size_t start = frames->size, room = ZSTD_compressBound(size);
        const size_t made =
            ZSTD_compressCCtx(context, buffer_extend(frames, room), room, plain, size, level);
        if (ZSTD_isError(made))
            return error_set(error, "cannot compress: %s", ZSTD_getErrorName(made));
        buffer_truncate(frames, start + made);
        plain += size;
        size = 0;
    }
    return true;
}

/* Replaces the pack's last block. What compresses well needs its neighbours, and is not tried. */
static bool reframe(ZSTD_CCtx *context, const ListingBlock *block, ListingPiece *const *pieces,
                    size_t count, const uint8_t *plain, Buffer *pack, Error *error)
{
    const size_t joined = pack->size - block->offset;
    if (count == 1 || joined < block->size / 2)
        return true;
    Buffer frames = {0};
    const bool ok = compress_frames(context, joined < block->size ? BLOCK_LEVEL : 1, pieces, count,
                                    plain, &frames, error);
    if (ok && frames.size * 100 <= joined * (100 + MOST_FRAMING_PERCENT)) {
        buffer_truncate(pack, block->offset);
        buffer_append(pack, frames.bytes, frames.size);
    }
    buffer_free(&frames);
    return ok;
}

/* Adds a block of the pieces from `*next` on, whose bytes begin at `*plain`, and moves both on. */
static bool add_block(ZSTD_CCtx *context, Batch *batch, size_t *next, const uint8_t **plain,
                      Buffer *pack, Error *error)
{
    ListingBlock block = {.offset = pack->size};
    const size_t first = *next;
    ZSTD_CCtx_reset(context, ZSTD_reset_session_only); /* it may recall the size of a frame */
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, BLOCK_LEVEL);
    for (; *next < batch->pieces.count; ++*next) {
        ListingPiece *piece = batch->pieces.items[*next];
        if (block.size + piece->size > BLOCK_MOST_BYTES ||
            pack->size - block.offset >= BLOCK_ENOUGH_STORED_BYTES)
            break;
        if (!compress(context, *plain, piece->size, ZSTD_e_continue, pack, error))
            return false;
        piece->block = (uint32_t)batch->blocks.count;
        piece->offset = block.size;
        block.size += piece->size;
        *plain += piece->size;
    }
    if (!compress(context, NULL, 0, ZSTD_e_end, pack, error) ||
        !reframe(context, &block, batch->pieces.items + first, *next - first, *plain - block.size,
                 pack, error))
        return false;
    block.stored_size = (uint32_t)(pack->size - block.offset);
    block.sha256 = digest_of_bytes(DIGEST_SHA256, pack->bytes + block.offset, block.stored_size);
    array_push(&batch->blocks, block);
    return true;
}

static bool write_pack(void *context, size_t index, unsigned thread, Error *error)
{
    (void)thread;
    Packer *packer = context;
    Batch *batch = &packer->batches[index];
    ZSTD_CCtx *compressor = ZSTD_createCCtx();
    if (!compressor)
        scope_out_of_memory();
    Buffer pack = {0};
    const uint8_t *plain = batch->plain.bytes;
    bool ok = true;
    for (size_t next = 0; ok && next < batch->pieces.count;) {
        const uint8_t *start = plain;
        ok = add_block(compressor, batch, &next, &plain, &pack, error) &&
             work_advance(packer->draft->work, 0, (uint64_t)(plain - start), error);
    }
    ZSTD_freeCCtx(compressor);
    ok = ok && objects_add_bytes(packer->draft->feed, pack.bytes, pack.size, &batch->object, error);
    buffer_free(&pack);
    return ok;
}

static void file_batch(Listing *listing, Batch *batch)
{
    for (size_t i = 0; i < batch->pieces.count; i++)
        batch->pieces.items[i]->block += (uint32_t)listing->blocks.count;
    for (size_t i = 0; i < batch->blocks.count; i++) {
        batch->blocks.items[i].pack = (uint32_t)listing->packs.count;
        array_push(&listing->blocks, batch->blocks.items[i]);
    }
    array_push(&listing->packs, batch->object);
    batch->pieces.count = batch->blocks.count = 0;
    buffer_truncate(&batch->plain, 0);
}

static bool write_packs(Packer *packer, Error *error)
{
    if (!work_each(packer->draft->work, packer->count, write_pack, packer, error))
        return false;
    for (size_t i = 0; i < packer->count; i++)
        file_batch(&packer->draft->listing, &packer->batches[i]);
    packer->count = 0;
    return true;
}

static bool queue_piece(Packer *packer, ListingPiece *piece, Source *content, uint64_t offset,
                        Error *error)
{
    /* The margin keeps what four full blocks leave over from making a tiny fifth. */
    if (packer->count == 0 || packer->batches[packer->count - 1].plain.size + piece->size >
                                  PACK_BYTES - 2 * PIECE_MOST_BYTES) {
        if (packer->count == packer->most && !write_packs(packer, error))
            return false;
        packer->count++;
    }
    Batch *batch = &packer->batches[packer->count - 1];
    piece->block = QUEUED;
    array_push(&batch->pieces, piece);
    return source_append(content, offset, piece->size, &batch->plain, error);
}

static bool queue_file(Packer *packer, size_t index, Error *error)
{
    const ListingDraft *draft = packer->draft;
    const ListingEntry *entry = &draft->listing.entries.items[index];
    Source *content = NULL;
    uint64_t offset = 0;
    bool ok = true;
    for (uint32_t i = 0; ok && i < entry->piece_count; i++) {
        ListingPiece *piece =
            pieces_find(&draft->distinct, &draft->listing.pieces.items[entry->first_piece + i]);
        if (piece->block == NO_BLOCK)
            ok = (content || store_open_file(draft, index, &content, error)) &&
                 queue_piece(packer, piece, content, offset, error);
        offset += piece->size;
    }
    source_release(content);
    return ok;
}

bool store_pack(ListingDraft *draft, Error *error)
{
    Packer packer = {.draft = draft, .most = MIN(work_threads(draft->work), MOST_PACKS_AT_ONCE)};
    uint64_t bytes = 0;
    for (size_t i = 0; i < draft->distinct.count; i++)
        if (draft->distinct.items[i].block == NO_BLOCK)
            bytes += draft->distinct.items[i].size;
    work_begin(draft->work, "packing", 0, bytes);
    bool ok = true;
    for (size_t i = 0; ok && i < draft->listing.entries.count; i++)
        ok = queue_file(&packer, i, error);
    ok = ok && write_packs(&packer, error);
    for (size_t i = 0; i < packer.most; i++) {
        buffer_free(&packer.batches[i].plain);
        array_free(&packer.batches[i].pieces);
        array_free(&packer.batches[i].blocks);
    }
    return ok;
}
