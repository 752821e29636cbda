/* The target is matched a chunk at a time, and each chunk is cut into segments. */

#include "studio/encode/delta_encode.h"

#include "core/base/arithmetic.h"
#include "core/base/binary.h"
#include "core/delta/bytes.h"
#include "core/delta/literal_calls.h"
#include "core/delta/packing.h"
#include "core/delta/relocate.h"
#include "studio/encode/code_survey.h"
#include "studio/encode/delta_match.h"
#include "studio/encode/segment_pack.h"
#include "studio/encode/shifted_tables.h"

typedef struct {
    Source *base;
    CompactFormat format;
    DeltaLevel level;
    Sink sink;
    SegmentObserver observer;
    Work *work;
    Buffer chunk;
    Matches matches; /* the chunk's; those from `next` on are still to be written */
    size_t next;
    uint32_t written; /* bytes of the chunk */
} Encoder;

/* Reads the base's bytes for the piece of `match` that starts `offset` bytes into it. */
static bool load_piece(const Encoder *encoder, const Match *match, uint32_t offset,
                       uint8_t old[PIECE_BYTES], Piece *piece, Error *error)
{
    const uint32_t target = match->target + offset;
    *piece = (Piece){.base = match->base + offset,
                     .target = target,
                     .size = MIN(match->size - offset, PIECE_BYTES),
                     .old = old,
                     .new = encoder->chunk.bytes + encoder->written + target};
    return source_read(encoder->base, piece->base, old, piece->size, error);
}

/* Shortens the match to what has no more than `*room` edits, and takes them off that. */
static bool fit_edits(const Encoder *encoder, Match *match, size_t *room, Error *error)
{
    uint8_t old[PIECE_BYTES];
    Piece piece;
    for (uint32_t offset = 0; offset < match->size; offset += piece.size) {
        if (!load_piece(encoder, match, offset, old, &piece, error))
            return false;
        const size_t edits = memcmp(old, piece.new, piece.size) == 0
                                 ? 0
                                 : piece.size - bytes_count_equal(old, piece.new, piece.size);
        if (edits > *room) {
            match->size = offset;
            break;
        }
        *room -= edits;
        match->has_edits |= edits > 0;
    }
    return true;
}

/* Takes matches and literals until the chunk ends or the segment is full. */
static bool cut_segment(Encoder *encoder, Segment *segment, Error *error)
{
    const uint32_t left = (uint32_t)encoder->chunk.size - encoder->written;
    size_t edit_room = SEGMENT_MOST_EDITS;
    while (segment->size < left && segment->matches.count < SEGMENT_MOST_MATCHES) {
        Match *next =
            encoder->next < encoder->matches.count ? &encoder->matches.items[encoder->next] : NULL;
        const uint32_t gap = (next ? next->target - encoder->written : left) - segment->size;
        const uint32_t taken = (uint32_t)MIN(gap, SEGMENT_MOST_LITERALS - segment->literals.size);
        buffer_append(&segment->literals, encoder->chunk.bytes + encoder->written + segment->size,
                      taken);
        segment->size += taken;
        if (taken < gap || !next)
            break;
        Match match = {.base = next->base, .target = segment->size, .size = next->size};
        if (!match_is_repeat(&match, encoder->base->size) &&
            !fit_edits(encoder, &match, &edit_room, error))
            return false;
        if (match.size > 0)
            array_push(&segment->matches, match);
        segment->size += match.size;
        *next = (Match){.base = next->base + match.size,
                        .target = next->target + match.size,
                        .size = next->size - match.size};
        if (next->size > 0)
            break;
        encoder->next++;
    }
    return true;
}

static bool choose_relocation(const Encoder *encoder, const Relocator *relocator, Match *match,
                              Error *error)
{
    uint8_t old[PIECE_BYTES];
    Piece piece;
    int benefit = 0;
    for (uint32_t offset = 0; offset < match->size; offset += piece.size) {
        if (!load_piece(encoder, match, offset, old, &piece, error))
            return false;
        benefit += relocate_benefit(relocator, &piece);
    }
    match->relocated = benefit > 0;
    return true;
}

static bool list_edits(const Encoder *encoder, Relocator *relocator, Match *match, Edits *edits,
                       Error *error)
{
    uint8_t old[PIECE_BYTES], residue[PIECE_BYTES];
    Piece piece;
    const size_t before = edits->count;
    for (uint32_t offset = 0; offset < match->size; offset += piece.size) {
        if (!load_piece(encoder, match, offset, old, &piece, error))
            return false;
        if (match->relocated) {
            piece.new = memcpy(residue, piece.new, piece.size);
            relocate_remove(relocator, &piece);
        }
        for (size_t at = 0;
             (at += bytes_common_prefix(old + at, piece.new + at, piece.size - at)) < piece.size;
             at++)
            array_push(edits,
                       (Edit){piece.target + (uint32_t)at, (uint8_t)(piece.new[at] - old[at])});
    }
    match->has_edits = edits->count > before;
    return true;
}

static bool find_edits(const Encoder *encoder, Segment *segment, bool relocating, Error *error)
{
    Relocator *relocator = relocating ? relocator_new(&segment->matches) : NULL;
    bool ok = true;
    segment->edits.count = 0;
    for (size_t i = 0; ok && i < segment->matches.count; i++) {
        Match *match = &segment->matches.items[i];
        if (!match->has_edits && !match->relocated)
            continue;
        match->relocated = false;
        ok = (!relocator || choose_relocation(encoder, relocator, match, error)) &&
             list_edits(encoder, relocator, match, &segment->edits, error);
    }
    relocator_free(relocator);
    /* Only without relocation is the limit certain to hold. */
    return ok && (segment->edits.count <= SEGMENT_MOST_EDITS ||
                  find_edits(encoder, segment, false, error));
}

/* Finds the edits, and leaves them in `fields` too where that coding may be the one to use. */
static bool code_edits(const Encoder *encoder, Segment *segment, Buffer *fields, Error *error)
{
    const bool fast = encoder->level == DELTA_FAST;
    if (encoder->format == COMPACT_FORMAT_1)
        return find_edits(encoder, segment, fast, error);
    if (!find_edits(encoder, segment, false, error))
        return false;
    if (segment->edits.count == 0)
        return true;
    if (!code_survey_encode(segment, encoder->base, encoder->level, fields, encoder->work, error))
        return false;
    if (!fast || segment_fields_win(segment, fields))
        return true;
    buffer_truncate(fields, 0);
    return find_edits(encoder, segment, true, error);
}

static bool write_segment(Encoder *encoder, Error *error)
{
    Segment segment = {0};
    Buffer packed = {0}, header = {0}, fields = {0};
    bool ok =
        cut_segment(encoder, &segment, error) && code_edits(encoder, &segment, &fields, error);
    segment.has_goals =
        ok && encoder->format != COMPACT_FORMAT_1 && literal_calls_want_goals(&segment);
    if (segment.has_goals)
        literal_calls_to_goals(&segment);
    ok = ok && segment_pack(encoder->format, &segment, encoder->base, encoder->level, &fields,
                            &packed, encoder->work, error);
    binary_append_le(&header, SEGMENT_SIZE_BYTES, segment.size);
    binary_append_le(&header, SEGMENT_SIZE_BYTES, packed.size);
    ok = ok && sink_write(encoder->sink, header.bytes, header.size, error) &&
         sink_write(encoder->sink, packed.bytes, packed.size, error) &&
         work_advance(encoder->work, 0, segment.size, error);
    if (ok && encoder->observer.see)
        encoder->observer.see(encoder->observer.context, &segment, header.size + packed.size);
    encoder->written += segment.size;
    buffer_free(&fields);
    buffer_free(&header);
    buffer_free(&packed);
    segment_free(&segment);
    return ok;
}

bool delta_encode(CompactFormat format, Source *base, Source *target, DeltaLevel level, Sink sink,
                  Work *work, Error *error)
{
    return delta_encode_observed(format, base, target, level, sink, NULL, (SegmentObserver){0},
                                 work, error);
}

bool delta_encode_observed(CompactFormat format, Source *base, Source *target, DeltaLevel level,
                           Sink sink, const DeltaHints *hints, SegmentObserver observer, Work *work,
                           Error *error)
{
    Encoder encoder = {.observer = observer,
                       .base = base,
                       .format = format,
                       .level = level,
                       .sink = sink,
                       .work = work};
    DeltaMatcher matcher = {.need = {.base = base, .level = level, .hints = hints}};
    bool ok = target->size == 0 || delta_match_start(&matcher, format, target, work, error);
    for (uint64_t start = 0; ok && start < target->size; start += SEGMENT_MOST_BYTES) {
        buffer_truncate(&encoder.chunk, 0);
        encoder.matches.count = encoder.next = encoder.written = 0;
        ok = source_append(target, start, MIN(target->size - start, SEGMENT_MOST_BYTES),
                           &encoder.chunk, error) &&
             delta_match_chunk(&matcher, &encoder.chunk, &encoder.matches, work, error) &&
             (format == COMPACT_FORMAT_1 ||
              shifted_tables_match(base, &encoder.chunk, &encoder.matches, error));
        while (ok && encoder.written < encoder.chunk.size)
            ok = write_segment(&encoder, error);
    }
    ok = ok && (!matcher.repeats || repeats_write_pages(matcher.repeats, sink, error));
    delta_match_free(&matcher);
    array_free(&encoder.matches);
    buffer_free(&encoder.chunk);
    return ok;
}
