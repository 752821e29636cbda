/* A segment is unpacked whole, and then carried out a piece at a time as it is read. */
#include <string.h>

#include "core/base/arithmetic.h"
#include "core/base/binary.h"
#include "core/base/memory.h"
#include "core/delta/kept_pages.h"
#include "core/delta/packing.h"
#include "core/delta/relocate.h"

enum {
    HEADER_BYTES = 2 * SEGMENT_SIZE_BYTES
};

/* How far the segment has been carried out. */
typedef struct {
    uint32_t done;
    size_t match, edit, literal;
} Position;

typedef struct {
    CompactFormat format;
    Source *base, *delta;
    Work *work;
    KeptPages *kept;
    bool end_is_unread;   /* the end of the delta has yet to be read */
    uint64_t next_header; /* in `delta` */
    uint64_t start;       /* of the segment, in the target */
    Segment segment;
    Relocator *relocator; /* made when it is first needed */
    Position at;
    const uint8_t *piece; /* the `piece_size` bytes before `at.done` */
    uint32_t piece_size;
    uint8_t old[PIECE_BYTES], new[PIECE_BYTES];
} Decoder;

static void drop_segment(Decoder *decoder)
{
    decoder->start += decoder->segment.size;
    segment_free(&decoder->segment);
    relocator_free(decoder->relocator);
    decoder->segment = (Segment){0};
    decoder->relocator = NULL;
    decoder->at = (Position){0};
    decoder->piece_size = 0;
}

static void start_over(Decoder *decoder)
{
    drop_segment(decoder);
    decoder->start = decoder->next_header = 0;
}

/* Moves on to the next segment, and unpacks it if it holds `offset` or is read again. */
static bool next_segment(Decoder *decoder, uint64_t offset, Error *error)
{
    uint8_t header[HEADER_BYTES];
    drop_segment(decoder);
    if (!source_read(decoder->delta, decoder->next_header, header, sizeof header, error))
        return false;
    const uint64_t size = binary_load_le(header, SEGMENT_SIZE_BYTES);
    const uint64_t packed_size = binary_load_le(header + SEGMENT_SIZE_BYTES, SEGMENT_SIZE_BYTES);
    if (size == 0 || size > SEGMENT_MOST_BYTES || packed_size > PACKED_SEGMENT_MOST_BYTES)
        return error_format(error, "the delta is damaged");
    decoder->segment.size = (uint32_t)size;
    decoder->next_header += HEADER_BYTES + packed_size;
    if (offset - decoder->start >= size && !kept_pages_want(decoder->kept, decoder->start, size))
        return true;
    Buffer packed = {0};
    const bool ok = source_append(decoder->delta, decoder->next_header - packed_size, packed_size,
                                  &packed, error) &&
                    segment_unpack(decoder->format, &packed, decoder->base, &decoder->segment,
                                   decoder->work, error);
    buffer_free(&packed);
    return ok;
}

static bool decode_match_piece(Decoder *decoder, const Match *match, Error *error)
{
    const Edits *edits = &decoder->segment.edits;
    Position *at = &decoder->at;
    const uint32_t offset = at->done - match->target;
    const Piece piece = {.base = match->base + offset,
                         .target = at->done,
                         .size = MIN(match->size - offset, PIECE_BYTES),
                         .old = decoder->old,
                         .new = decoder->new};
    if (!(match_is_repeat(match, decoder->base->size)
              ? kept_pages_read(decoder->kept, piece.base - decoder->base->size, decoder->new,
                                piece.size, error)
              : source_read(decoder->base, piece.base, decoder->new, piece.size, error)))
        return false;
    if (match->relocated)
        memcpy(decoder->old, decoder->new, piece.size);
    for (; at->edit < edits->count && edits->items[at->edit].target - piece.target < piece.size;
         at->edit++)
        decoder->new[edits->items[at->edit].target - piece.target] +=
            edits->items[at->edit].difference;
    if (match->relocated && !decoder->relocator)
        decoder->relocator = relocator_new(&decoder->segment.matches);
    if (match->relocated)
        relocate_restore(decoder->relocator, &piece);
    at->match += offset + piece.size == match->size;
    decoder->piece = decoder->new;
    decoder->piece_size = piece.size;
    return true;
}

static bool next_piece(Decoder *decoder, Error *error)
{
    const Segment *segment = &decoder->segment;
    Position *at = &decoder->at;
    const Match *match =
        at->match < segment->matches.count ? &segment->matches.items[at->match] : NULL;
    if (!match || match->target > at->done) {
        decoder->piece = segment->literals.bytes + at->literal;
        decoder->piece_size = (match ? match->target : segment->size) - at->done;
        at->literal += decoder->piece_size;
    } else if (!decode_match_piece(decoder, match, error)) {
        return false;
    }
    at->done += decoder->piece_size;
    return kept_pages_offer(decoder->kept, decoder->start + at->done - decoder->piece_size,
                            decoder->piece, decoder->piece_size, error);
}

/* The rest of a segment is skipped on the way to `offset`, unless a repeat will read it. */
static bool advance(Decoder *decoder, uint64_t offset, Error *error)
{
    const uint32_t done = decoder->at.done, size = decoder->segment.size;
    return offset - decoder->start < size ||
                   kept_pages_want(decoder->kept, decoder->start + done, size - done)
               ? next_piece(decoder, error)
               : next_segment(decoder, offset, error);
}

static bool read_target(Source *source, uint64_t offset, void *bytes, size_t size, Error *error)
{
    Decoder *decoder = source->state;
    if (decoder->end_is_unread &&
        !kept_pages_open(decoder->delta, source->size, &decoder->kept, decoder->work, error))
        return false;
    decoder->end_is_unread = false;
    if (offset < decoder->start + decoder->at.done - decoder->piece_size)
        start_over(decoder);
    for (size_t copied = 0; copied < size;) {
        const uint64_t place = offset + copied - decoder->start;
        if (place < decoder->at.done) {
            const size_t ahead = decoder->at.done - place, step = MIN(ahead, size - copied);
            memcpy((uint8_t *)bytes + copied, decoder->piece + decoder->piece_size - ahead, step);
            copied += step;
        } else if (!advance(decoder, offset + copied, error)) {
            start_over(decoder);
            return false;
        }
    }
    return true;
}

static void free_decoder(void *state)
{
    Decoder *decoder = state;
    drop_segment(decoder);
    kept_pages_free(decoder->kept);
    source_release(decoder->base);
    source_release(decoder->delta);
    memory_free(decoder);
}

Source *delta_open(CompactFormat format, Source *base, Source *delta, uint64_t size, Work *work)
{
    static const SourceType type = {read_target, free_decoder};
    Decoder *decoder = memory_zeroed(1, sizeof *decoder);
    decoder->base = source_retain(base);
    decoder->delta = source_retain(delta);
    decoder->format = format;
    decoder->work = work;
    decoder->end_is_unread = format != COMPACT_FORMAT_1;
    Source *source = source_new(&type, decoder, size, delta->name);
    source->sequential = true;
    return source;
}
