#include "core/delta/packing.h"

#include "core/base/memory.h"
#include "core/delta/fields.h"
#include "core/delta/literal_calls.h"
#include "core/delta/model.h"
#include "core/delta/packing_streams.h"
#include "core/delta/stream.h"

static Cursor cursor_over(const Buffer *buffer)
{
    return (Cursor){.bytes = buffer->bytes, .size = buffer->size};
}

/* What a repeat reads is checked when it is carried out. */
static bool is_in_reach(const Match *match, uint64_t base_size)
{
    if (match_is_repeat(match, base_size))
        return !match->has_edits && !match->relocated && match->base <= INT64_MAX / 2;
    return match->size <= base_size - match->base;
}

/* Gives the number of literals, or more than a segment may have if the matches do not fit. */
static uint64_t read_matches(const Buffer plain[STREAM_COUNT], uint64_t base_size, Segment *segment)
{
    Cursor gaps = cursor_over(&plain[STREAM_GAPS]), sizes = cursor_over(&plain[STREAM_SIZES]),
           offsets = cursor_over(&plain[STREAM_OFFSETS]);
    Places places = {0};
    uint32_t end = 0, literals = segment->size;
    for (size_t i = 0; i < plain[STREAM_REFERENCES].size; i++) {
        const unsigned flags = plain[STREAM_REFERENCES].bytes[i];
        const uint64_t gap = cursor_varint(&gaps), size = cursor_varint(&sizes);
        const int64_t offset = flags & HAS_OFFSET ? cursor_signed(&offsets) : 0;
        if (i == SEGMENT_MOST_MATCHES || gap > segment->size - end || size == 0 ||
            size > segment->size - end - gap)
            return UINT64_MAX;
        const uint32_t target = end + (uint32_t)gap;
        const Match match = {.base = place_by(&places, flags >> REFERENCE_SHIFT, target) +
                                     (uint64_t)offset,
                             .target = target,
                             .size = (uint32_t)size,
                             .has_edits = flags & HAS_EDITS,
                             .relocated = flags & IS_RELOCATED};
        if (!is_in_reach(&match, base_size))
            return UINT64_MAX;
        array_push(&segment->matches, match);
        remember(&places, flags >> REFERENCE_SHIFT, offset, match);
        end = target + match.size;
        literals -= match.size;
    }
    return gaps.overrun || offsets.overrun ? UINT64_MAX : literals;
}

static bool read_edits(const Buffer plain[STREAM_COUNT], Segment *segment)
{
    Cursor runs = cursor_over(&plain[STREAM_EDIT_RUNS]),
           values = cursor_over(&plain[STREAM_EDIT_VALUES]);
    const Match *match = NULL;
    uint32_t at = 0, left = 0;
    array_reserve(&segment->edits, values.size);
    for (size_t next = 0; runs.at < runs.size;) {
        const uint64_t code = cursor_varint(&runs), run = code & LONGEST_SHORT_RUN
                                                              ? code & LONGEST_SHORT_RUN
                                                              : cursor_varint(&runs);
        uint64_t distance = code >> RUN_BITS;
        while (distance >= left) {
            if (next == segment->matches.count)
                return false;
            distance -= left;
            match = &segment->matches.items[next++];
            at = match->target;
            left = match->has_edits ? match->size : 0;
        }
        const uint8_t *differences = cursor_bytes(&values, run);
        if (!differences || runs.overrun || run > left - distance)
            return false;
        at += (uint32_t)distance;
        left -= (uint32_t)(distance + run);
        for (size_t i = 0; i < run; i++)
            segment->edits.items[segment->edits.count++] = (Edit){at++, differences[i]};
    }
    return true;
}

static bool unpack_streams(Cursor *cursor, size_t count, SegmentStreams *streams)
{
    static const size_t limits[STREAM_COUNT] = {
        [STREAM_GAPS] = 4 * (size_t)SEGMENT_MOST_MATCHES,
        [STREAM_SIZES] = 4 * (size_t)SEGMENT_MOST_MATCHES,
        [STREAM_REFERENCES] = SEGMENT_MOST_MATCHES,
        [STREAM_OFFSETS] = 10 * (size_t)SEGMENT_MOST_MATCHES,
        [STREAM_LITERALS] = SEGMENT_MOST_LITERALS,
        [STREAM_EDIT_RUNS] = 4 * (size_t)SEGMENT_MOST_EDITS,
        [STREAM_EDIT_VALUES] = SEGMENT_MOST_EDITS,
    };
    for (size_t kind = 0; kind < count; kind++)
        if (!stream_unpack(cursor, limits[kind], &streams->plain[kind]))
            return false;
    return true;
}

bool segment_unpack(CompactFormat format, const Buffer *packed, Source *base, Segment *segment,
                    Work *work, Error *error)
{
    SegmentStreams streams = {0};
    Cursor cursor = cursor_over(packed);
    const uint64_t first = cursor_le(&cursor, 1);
    const uint64_t flags = format == COMPACT_FORMAT_1 ? 0 : first & (HAS_FIELDS | HAS_GOALS);
    const uint64_t level = first - flags;
    segment->has_fields = flags & HAS_FIELDS;
    segment->has_goals = flags & HAS_GOALS;
    const uint64_t literals =
        level <= DELTA_MAX &&
                unpack_streams(&cursor, streams_of((DeltaLevel)level, segment->has_fields),
                               &streams)
            ? read_matches(streams.plain, base->size, segment)
            : UINT64_MAX;
    const bool sound = literals <= SEGMENT_MOST_LITERALS &&
                       (level == DELTA_MAX || (streams.plain[STREAM_LITERALS].size == literals &&
                                               read_edits(streams.plain, segment)));
    segment->literals = streams.plain[STREAM_LITERALS];
    streams.plain[STREAM_LITERALS] = (Buffer){0};
    free_streams(&streams);
    if (!sound)
        return error_format(error, "the delta is damaged");
    const bool ok = level == DELTA_MAX
                        ? model_decode(cursor.bytes + cursor.at, cursor.size - cursor.at, base,
                                       segment, work, error)
                        : !segment->has_fields ||
                              fields_decode(&cursor, base, DELTA_FAST, segment, work, error);
    if (ok && segment->has_goals)
        literal_calls_from_goals(segment);
    return ok;
}
