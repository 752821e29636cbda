/* Naming only the used frames of an earlier version's block, which costs the feed no space. */
#include <zstd.h>

#include "core/base/arithmetic.h"
#include "studio/publish/store_draft.h"
#include "studio/tree/feed_files.h"

typedef struct {
    size_t stored_at, stored_size;
    uint32_t at, size; /* unpacked */
    bool is_used;
} Frame;

typedef ARRAY(Frame) Frames;

/* False unless every frame states its size, as a block's only frame need not. */
static bool list_frames(const Buffer *stored, uint32_t block_size, Frames *frames)
{
    Frame frame = {0};
    while (frame.stored_at < stored->size) {
        const uint8_t *bytes = stored->bytes + frame.stored_at;
        const size_t left = stored->size - frame.stored_at;
        const unsigned long long size = ZSTD_getFrameContentSize(bytes, left);
        frame.stored_size = ZSTD_findFrameCompressedSize(bytes, left);
        if (ZSTD_isError(frame.stored_size) || size > block_size - frame.at)
            return false;
        frame.size = (uint32_t)size;
        array_push(frames, frame);
        frame.stored_at += frame.stored_size;
        frame.at += frame.size;
    }
    return frame.at == block_size;
}

/* Gives the number of frames that are not used. */
static size_t mark_used(Frames *frames, ListingPiece *const *pieces, size_t count)
{
    size_t unused = 0;
    for (size_t i = 0, next = 0, reached = 0; i < frames->count; i++) {
        Frame *frame = &frames->items[i];
        for (; next < count && pieces[next]->offset < frame->at + frame->size; next++)
            reached = MAX(reached, (size_t)pieces[next]->offset + pieces[next]->size);
        frame->is_used = reached > frame->at;
        unused += !frame->is_used;
    }
    return unused;
}

/* Joins the frames from `*next` on that are all used, or all not, and moves it on. */
static Frame join_run(const Frames *frames, size_t *next)
{
    Frame run = frames->items[(*next)++];
    for (; *next < frames->count && frames->items[*next].is_used == run.is_used; ++*next) {
        run.stored_size += frames->items[*next].stored_size;
        run.size += frames->items[*next].size;
    }
    return run;
}

static void add_blocks(Listing *listing, const Buffer *stored, const Frames *frames,
                       ListingPiece *const *pieces, size_t count)
{
    const ListingBlock whole = listing->blocks.items[pieces[0]->block];
    for (size_t next = 0, piece = 0; next < frames->count;) {
        const Frame run = join_run(frames, &next);
        if (!run.is_used)
            continue;
        for (; piece < count && pieces[piece]->offset < run.at + run.size; piece++) {
            pieces[piece]->block = (uint32_t)listing->blocks.count;
            pieces[piece]->offset -= run.at;
        }
        const Digest sha256 =
            digest_of_bytes(DIGEST_SHA256, stored->bytes + run.stored_at, run.stored_size);
        array_push(&listing->blocks, (ListingBlock){.offset = whole.offset + run.stored_at,
                                                    .pack = whole.pack,
                                                    .stored_size = (uint32_t)run.stored_size,
                                                    .size = run.size,
                                                    .sha256 = sha256});
    }
}

bool store_narrow_block(ListingDraft *draft, ListingPiece *const *pieces, size_t count,
                        Error *error)
{
    Listing *listing = &draft->listing;
    const ListingBlock *block = &listing->blocks.items[pieces[0]->block];
    Buffer stored = {0};
    Frames frames = {0};
    const bool ok = feed_files_read_block(draft->feed, listing, block, &stored, error);
    if (ok && list_frames(&stored, block->size, &frames) && mark_used(&frames, pieces, count) > 0)
        add_blocks(listing, &stored, &frames, pieces, count);
    array_free(&frames);
    buffer_free(&stored);
    return ok && work_advance(draft->work, 0, 0, error);
}
