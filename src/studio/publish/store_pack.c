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
    QUICK_LEVEL = 1,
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

/* Two, so that neither has to resize its tables for each block. */
typedef struct {
    ZSTD_CCtx *joined, *frames;
} Compressors;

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
    const bool ok = compress_frames(context, BLOCK_LEVEL, pieces, count, plain, &frames, error);
    if (ok && frames.size * 100 <= joined * (100 + MOST_FRAMING_PERCENT)) {
        buffer_truncate(pack, block->offset);
        buffer_append(pack, frames.bytes, frames.size);
    }
    buffer_free(&frames);
    return ok;
}

/* A quick try of the block that would begin here. Gives its pieces, or 0 if they compress at all.
 */
static size_t count_noise(ZSTD_CCtx *context, ListingPiece *const *pieces, size_t most,
                          const uint8_t *plain)
{
    size_t count = 0, size = 0;
    while (count < most && size < BLOCK_ENOUGH_STORED_BYTES)
        size += pieces[count++]->size;
    ZSTD_CCtx_reset(context, ZSTD_reset_session_and_parameters);
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, QUICK_LEVEL);
    ZSTD_CCtx_setParameter(context, ZSTD_c_enableLongDistanceMatching, 1);
    const size_t room = ZSTD_compressBound(size);
    uint8_t *trial = memory_alloc(room);
    const size_t made = ZSTD_compress2(context, trial, room, plain, size);
    free(trial);
    return !ZSTD_isError(made) && made >= size ? count : 0;
}

/* Compresses as many pieces as make a block, and gives their number. */
static bool compress_block(const Compressors *with, ListingPiece *const *pieces, size_t most,
                           const uint8_t *plain, size_t *count, Buffer *pack, Error *error)
{
    *count = count_noise(with->frames, pieces, most, plain);
    if (*count > 0)
        return compress_frames(with->frames, QUICK_LEVEL, pieces, *count, plain, pack, error);
    ListingBlock block = {.offset = pack->size};
    for (; *count < most && block.size + pieces[*count]->size <= BLOCK_MOST_BYTES &&
           pack->size - block.offset < BLOCK_ENOUGH_STORED_BYTES;
         block.size += pieces[(*count)++]->size)
        if (!compress(with->joined, plain + block.size, pieces[*count]->size, ZSTD_e_continue, pack,
                      error))
            return false;
    return compress(with->joined, NULL, 0, ZSTD_e_end, pack, error) &&
           reframe(with->frames, &block, pieces, *count, plain, pack, error);
}

/* Adds a block of the pieces from `*next` on, whose bytes begin at `*plain`, and moves both on. */
static bool add_block(const Compressors *with, Batch *batch, size_t *next, const uint8_t **plain,
                      Buffer *pack, Error *error)
{
    ListingBlock block = {.offset = pack->size};
    ListingPiece *const *pieces = batch->pieces.items + *next;
    size_t count = 0;
    if (!compress_block(with, pieces, batch->pieces.count - *next, *plain, &count, pack, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        pieces[i]->block = (uint32_t)batch->blocks.count;
        pieces[i]->offset = block.size;
        block.size += pieces[i]->size;
    }
    *next += count;
    *plain += block.size;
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
    const Compressors with = {ZSTD_createCCtx(), ZSTD_createCCtx()};
    if (!with.joined || !with.frames)
        scope_out_of_memory();
    ZSTD_CCtx_setParameter(with.joined, ZSTD_c_compressionLevel, BLOCK_LEVEL);
    Buffer pack = {0};
    const uint8_t *plain = batch->plain.bytes;
    bool ok = true;
    for (size_t next = 0; ok && next < batch->pieces.count;) {
        const uint8_t *start = plain;
        ok = add_block(&with, batch, &next, &plain, &pack, error) &&
             work_advance(packer->draft->work, 0, (uint64_t)(plain - start), error);
    }
    ZSTD_freeCCtx(with.joined);
    ZSTD_freeCCtx(with.frames);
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
