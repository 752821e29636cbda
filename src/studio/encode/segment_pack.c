#include "studio/encode/segment_pack.h"

#include "core/delta/model.h"
#include "core/delta/packing_streams.h"
#include "core/delta/stream.h"

/* Another reference than the first must save a good part of the offset to be worth naming. */
static unsigned best_reference(const Places *places, const Match *match)
{
    unsigned best = 0;
    uint64_t least = UINT64_MAX;
    for (unsigned reference = 0; reference < 2 * RECENT_MATCHES; reference++) {
        const uint64_t distance =
            magnitude((int64_t)(match->base - place_by(places, reference, match->target)));
        const uint64_t cost = reference == 0 ? distance : distance * 16 + reference / 2;
        if (cost < least) {
            least = cost;
            best = reference;
        }
    }
    return best;
}

static void write_matches(const Matches *matches, Buffer plain[STREAM_COUNT])
{
    Places places = {0};
    uint32_t end = 0;
    for (size_t i = 0; i < matches->count; i++) {
        const Match *match = &matches->items[i];
        const unsigned reference = best_reference(&places, match);
        const int64_t offset = (int64_t)(match->base - place_by(&places, reference, match->target));
        binary_append_varint(&plain[STREAM_GAPS], match->target - end);
        binary_append_varint(&plain[STREAM_SIZES], match->size);
        buffer_append_byte(&plain[STREAM_REFERENCES],
                           (uint8_t)(reference << REFERENCE_SHIFT |
                                     (offset != 0 ? HAS_OFFSET : 0U) |
                                     (match->relocated ? IS_RELOCATED : 0U) |
                                     (match->has_edits ? HAS_EDITS : 0U)));
        if (offset != 0)
            binary_append_signed(&plain[STREAM_OFFSETS], offset);
        remember(&places, reference, offset, *match);
        end = match->target + match->size;
    }
}

/* Distances count only the bytes of matches that have edits. */
static void write_edits(const Segment *segment, Buffer plain[STREAM_COUNT])
{
    const Edit *edits = segment->edits.items;
    uint64_t distance = 0;
    size_t next = 0;
    for (size_t i = 0; i < segment->matches.count; i++) {
        const Match *match = &segment->matches.items[i];
        const uint32_t end = match->target + match->size;
        uint32_t at = match->target;
        while (next < segment->edits.count && edits[next].target < end) {
            const uint32_t first = edits[next].target;
            uint32_t run = 0;
            for (; next < segment->edits.count && edits[next].target == first + run &&
                   first + run < end;
                 run++)
                buffer_append_byte(&plain[STREAM_EDIT_VALUES], edits[next++].difference);
            binary_append_varint(&plain[STREAM_EDIT_RUNS], (distance + first - at) << RUN_BITS |
                                                               (run > LONGEST_SHORT_RUN ? 0 : run));
            if (run > LONGEST_SHORT_RUN)
                binary_append_varint(&plain[STREAM_EDIT_RUNS], run);
            distance = 0;
            at = first + run;
        }
        distance += match->has_edits ? end - at : 0;
    }
}

/* The largest streams come last in the format, and are best started first. */
static bool pack_stream(void *context, size_t index, unsigned thread, Error *error)
{
    (void)thread, (void)error;
    SegmentStreams *streams = context;
    const size_t kind = (index + STREAM_LITERALS) % STREAM_COUNT;
    if (streams->packed[kind].size == 0)
        stream_pack(&streams->plain[kind], &streams->packed[kind]);
    return true;
}

bool segment_fields_win(const Segment *segment, const Buffer *fields)
{
    Buffer plain[STREAM_COUNT] = {0};
    write_edits(segment, plain);
    const size_t estimate =
        stream_estimate(&plain[STREAM_EDIT_RUNS]) + stream_estimate(&plain[STREAM_EDIT_VALUES]);
    buffer_free(&plain[STREAM_EDIT_RUNS]);
    buffer_free(&plain[STREAM_EDIT_VALUES]);
    return fields->size < estimate / 5 * 3;
}

bool segment_pack(CompactFormat format, const Segment *segment, Source *base, DeltaLevel level,
                  Buffer *fields, Buffer *out, Work *work, Error *error)
{
    SegmentStreams streams = {0};
    Buffer modelled = {0};
    write_matches(&segment->matches, streams.plain);
    if (level == DELTA_FAST && fields->size == 0)
        write_edits(segment, streams.plain);
    if (level == DELTA_FAST)
        buffer_append(&streams.plain[STREAM_LITERALS], segment->literals.bytes,
                      segment->literals.size);
    const Buffer *literals = &streams.plain[STREAM_LITERALS];
    const bool ok =
        (format == COMPACT_FORMAT_1 || !stream_is_worth_halving(literals) ||
         stream_pack_in_halves(literals, &streams.packed[STREAM_LITERALS], work, error)) &&
        work_each(work, STREAM_COUNT, pack_stream, &streams, error) &&
        (level == DELTA_FAST || model_encode_beside(segment, base, fields, &modelled, work, error));
    buffer_append_byte(out, (uint8_t)(level | (fields->size > 0 ? HAS_FIELDS : 0U) |
                                      (segment->has_goals ? HAS_GOALS : 0U)));
    for (size_t kind = 0; kind < streams_of(level, fields->size > 0); kind++)
        buffer_append(out, streams.packed[kind].bytes, streams.packed[kind].size);
    const Buffer *rest = level == DELTA_FAST ? fields : &modelled;
    buffer_append(out, rest->bytes, rest->size);
    buffer_free(&modelled);
    free_streams(&streams);
    return ok;
}
