/* Numbers of one kind go into a stream of their own, where the compressor finds their patterns. */
#include "core/delta/packing.h"

#include <string.h>

#include "core/base/memory.h"
#include "core/delta/model.h"
#include "core/delta/stream.h"

/* In the order of the format. DELTA_MAX has only those before STREAM_LITERALS. */
typedef enum {
    STREAM_GAPS,
    STREAM_SIZES,
    STREAM_REFERENCES,
    STREAM_OFFSETS,
    STREAM_LITERALS,
    STREAM_EDIT_RUNS,
    STREAM_EDIT_VALUES,
    STREAM_COUNT
} StreamKind;

/* A match's byte of flags. */
enum {
    HAS_EDITS = 1,
    IS_RELOCATED = 2,
    HAS_OFFSET = 4,
    REFERENCE_SHIFT = 3,
};

enum {
    RECENT_MATCHES = 16,
    NEARBY_BYTES = 1 << 12,
    /* A run of edits has its length in the low bits of its code, or 0 there if the length follows.
     */
    RUN_BITS = 2,
    LONGEST_SHORT_RUN = (1 << RUN_BITS) - 1,
};

typedef struct {
    Buffer plain[STREAM_COUNT], packed[STREAM_COUNT];
} Streams;

/* A match is placed against a recent one: on its diagonal, or where it ended in the base. */
typedef struct {
    Match recent[RECENT_MATCHES];
} Places;

static uint64_t place_by(const Places *places, unsigned reference, uint32_t target)
{
    const Match *recent = &places->recent[reference / 2];
    return recent->base + (reference % 2 ? recent->size : target - recent->target);
}

static uint64_t magnitude(int64_t offset)
{
    return offset < 0 ? -(uint64_t)offset : (uint64_t)offset;
}

static void remember(Places *places, unsigned reference, int64_t offset, Match match)
{
    const size_t dropped = magnitude(offset) < NEARBY_BYTES ? reference / 2 : RECENT_MATCHES - 1;
    memmove(places->recent + 1, places->recent, dropped * sizeof(Match));
    places->recent[0] = match;
}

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

static Cursor cursor_over(const Buffer *buffer)
{
    return (Cursor){.bytes = buffer->bytes, .size = buffer->size};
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
        if (match.base > base_size || size > base_size - match.base)
            return UINT64_MAX;
        array_push(&segment->matches, match);
        remember(&places, flags >> REFERENCE_SHIFT, offset, match);
        end = target + match.size;
        literals -= match.size;
    }
    return gaps.overrun || offsets.overrun ? UINT64_MAX : literals;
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

static size_t streams_of(DeltaLevel level)
{
    return level == DELTA_MAX ? STREAM_LITERALS : STREAM_COUNT;
}

/* The largest streams come last in the format, and are best started first. */
static bool pack_stream(void *context, size_t index, unsigned thread, Error *error)
{
    (void)thread, (void)error;
    Streams *streams = context;
    const size_t kind = (index + STREAM_LITERALS) % STREAM_COUNT;
    stream_pack(&streams->plain[kind], &streams->packed[kind]);
    return true;
}

static void free_streams(Streams *streams)
{
    for (size_t kind = 0; kind < STREAM_COUNT; kind++) {
        buffer_free(&streams->plain[kind]);
        buffer_free(&streams->packed[kind]);
    }
}

bool segment_pack(const Segment *segment, Source *base, DeltaLevel level, Buffer *out, Work *work,
                  Error *error)
{
    Streams streams = {0};
    write_matches(&segment->matches, streams.plain);
    if (level == DELTA_FAST) {
        write_edits(segment, streams.plain);
        buffer_append(&streams.plain[STREAM_LITERALS], segment->literals.bytes,
                      segment->literals.size);
    }
    const bool ok = work_each(work, STREAM_COUNT, pack_stream, &streams, error);
    buffer_append_byte(out, (uint8_t)level);
    for (size_t kind = 0; kind < streams_of(level); kind++)
        buffer_append(out, streams.packed[kind].bytes, streams.packed[kind].size);
    free_streams(&streams);
    return ok && (level == DELTA_FAST || model_encode(segment, base, out, work, error));
}

static bool unpack_streams(Cursor *cursor, DeltaLevel level, Streams *streams)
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
    for (size_t kind = 0; kind < streams_of(level); kind++)
        if (!stream_unpack(cursor, limits[kind], &streams->plain[kind]))
            return false;
    return true;
}

bool segment_unpack(const Buffer *packed, Source *base, Segment *segment, Work *work, Error *error)
{
    Streams streams = {0};
    Cursor cursor = cursor_over(packed);
    const uint64_t level = cursor_le(&cursor, 1);
    const uint64_t literals =
        level <= DELTA_MAX && unpack_streams(&cursor, (DeltaLevel)level, &streams)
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
    return level == DELTA_FAST || model_decode(cursor.bytes + cursor.at, cursor.size - cursor.at,
                                               base, segment, work, error);
}
