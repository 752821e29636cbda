#include "core/feed/pieces.h"

#include <string.h>

#include "core/base/arithmetic.h"
#include "core/base/binary.h"

enum {
    ROLLING_BYTES = 64,  /* each step shifts the sum by a bit, so it forgets older bytes */
    CUT_ODDS = 48 << 10, /* one place in so many is a cut */
    READ_BYTES = 4 * PIECE_MOST_BYTES
};

typedef struct {
    uint64_t of[UINT8_MAX + 1];
} ByteWeights;

uint64_t piece_hash(const Digest *sha256)
{
    return binary_load_le(sha256->bytes, PIECE_HASH_BYTES);
}

uint64_t piece_hash_bytes(const void *bytes, size_t size)
{
    const Digest sha256 = digest_of_bytes(DIGEST_SHA256, bytes, size);
    return piece_hash(&sha256);
}

/* SplitMix64. With other weights, files would be cut elsewhere than in the feeds that exist. */
static void weigh_bytes(ByteWeights *weights)
{
    for (uint64_t byte = 0; byte <= UINT8_MAX; byte++) {
        uint64_t mixed = (byte + 1) * UINT64_C(0x9e3779b97f4a7c15);
        mixed = (mixed ^ mixed >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
        mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94d049bb133111eb);
        weights->of[byte] = mixed ^ mixed >> 31;
    }
}

static size_t first_piece_size(const ByteWeights *weights, const uint8_t *bytes, size_t size)
{
    const size_t most = MIN(size, PIECE_MOST_BYTES);
    uint64_t sum = 0;
    for (size_t at = PIECE_LEAST_BYTES - ROLLING_BYTES; at < most; at++) {
        sum = (sum << 1) + weights->of[bytes[at]];
        if (sum < UINT64_MAX / CUT_ODDS && at + 1 >= PIECE_LEAST_BYTES)
            return at + 1;
    }
    return most;
}

/* Cuts as much as does not depend on what follows, and gives its size. */
static size_t cut_stretch(const uint8_t *bytes, size_t size, bool is_last, Pieces *pieces)
{
    ByteWeights weights;
    weigh_bytes(&weights);
    size_t at = 0;
    while (is_last ? at < size : size - at >= PIECE_MOST_BYTES) {
        const size_t piece = first_piece_size(&weights, bytes + at, size - at);
        array_push(pieces, (ListingPiece){.hash = piece_hash_bytes(bytes + at, piece),
                                          .size = (uint32_t)piece});
        at += piece;
    }
    return at;
}

bool pieces_cut(Source *content, Pieces *pieces, Digest *sha256, Work *work, Error *error)
{
    Hasher hasher;
    const Sink whole =
        sha256 ? hasher_start(&hasher, DIGEST_SHA256, sink_to_nowhere()) : sink_to_nowhere();
    const size_t room = (size_t)MIN(content->size, READ_BYTES);
    uint8_t *bytes = memory_alloc(room + 1);
    size_t held = 0;
    bool ok = true;
    for (uint64_t offset = 0; ok && offset < content->size;) {
        const size_t size = (size_t)MIN(content->size - offset, room - held);
        ok = source_read(content, offset, bytes + held, size, error) &&
             sink_write(whole, bytes + held, size, error) && work_advance(work, 0, size, error);
        offset += size;
        held += size;
        const size_t cut = ok ? cut_stretch(bytes, held, offset == content->size, pieces) : 0;
        held -= cut;
        memmove(bytes, bytes + cut, held);
    }
    if (sha256)
        *sha256 = hasher_finish(&hasher);
    memory_free(bytes);
    return ok;
}

static int order_pieces(const void *left_item, const void *right_item)
{
    const ListingPiece *left = left_item, *right = right_item;
    return left->hash != right->hash ? ORDER_OF(left->hash, right->hash)
                                     : ORDER_OF(left->size, right->size);
}

void pieces_sort_unique(Pieces *pieces)
{
    size_t kept = 0;
    array_sort(pieces, order_pieces);
    for (size_t i = 0; i < pieces->count; i++)
        if (kept == 0 || order_pieces(&pieces->items[kept - 1], &pieces->items[i]) != 0)
            pieces->items[kept++] = pieces->items[i];
    pieces->count = kept;
}

ListingPiece *pieces_find(const Pieces *sorted, const ListingPiece *piece)
{
    return sorted->count == 0
               ? NULL
               : bsearch(piece, sorted->items, sorted->count, sizeof *piece, order_pieces);
}
