/*
 * A segment is coded as a whole, so no byte of it belongs to one file. Its size is shared out by
 * what each file's literals, matches and edits take under a quick compressor.
 */
#include "studio/encode/cost_meter.h"

#include <zstd.h>

#include "core/base/arithmetic.h"
#include "core/base/binary.h"
#include "core/base/memory.h"

enum {
    SAMPLE_BYTES = 16 << 10,
    MOST_SAMPLES = 8,
    QUICKEST_LEVEL = 1,
    FRAME_BYTES = 9, /* what zstd adds to each sample */
    MATCH_BYTES = 3,
};

struct CostMeter {
    const uint64_t *ends;
    uint64_t *costs;
    size_t count;
    size_t file;    /* the first that the next segment may hold */
    uint64_t start; /* of that segment */
    ZSTD_CCtx *compressor;
    Buffer edits;
    uint8_t packed[ZSTD_COMPRESSBOUND(SAMPLE_BYTES)];
};

/* What no coder shrinks costs its size. The coder's gain on the rest is taken to be even. */
typedef struct {
    uint64_t fixed, elastic;
} Weight;

/* How far a segment has been weighed. */
typedef struct {
    uint32_t done;
    size_t match, edit, literal;
} Place;

static void weigh_bytes(CostMeter *meter, const uint8_t *bytes, size_t size, Weight *weight)
{
    const size_t stride = MAX(SAMPLE_BYTES, DIVIDE_UP(size, MOST_SAMPLES));
    for (size_t at = 0; at < size; at += stride) {
        const uint64_t covered = MIN(stride, size - at), sample = MIN(covered, SAMPLE_BYTES);
        const size_t packed =
            ZSTD_compressCCtx(meter->compressor, meter->packed, sizeof meter->packed, bytes + at,
                              sample, QUICKEST_LEVEL);
        if (!ZSTD_isError(packed) && packed < sample)
            weight->elastic += (packed - MIN(packed, FRAME_BYTES)) * covered / sample;
        else if (sample >= KIB(1))
            weight->fixed += covered;
        else
            weight->elastic += covered;
    }
}

static Weight weigh_up_to(CostMeter *meter, const Segment *segment, uint32_t end, Place *at)
{
    Weight weight = {.elastic = 1};
    size_t literals = end - at->done;
    for (; at->match < segment->matches.count; at->match++) {
        const Match *match = &segment->matches.items[at->match];
        if (match->target >= end)
            break;
        literals -= MIN(match->target + match->size, end) - MAX(match->target, at->done);
        weight.elastic += match->target >= at->done ? MATCH_BYTES : 0;
        if (match->target + match->size > end)
            break;
    }
    literals = MIN(literals, segment->literals.size - at->literal);
    if (literals > 0)
        weigh_bytes(meter, segment->literals.bytes + at->literal, literals, &weight);
    at->literal += literals;
    buffer_truncate(&meter->edits, 0);
    for (; at->edit < segment->edits.count && segment->edits.items[at->edit].target < end;
         at->edit++) {
        const Edit *edit = &segment->edits.items[at->edit];
        binary_append_varint(&meter->edits, edit->target - at->done);
        buffer_append_byte(&meter->edits, edit->difference);
        at->done = edit->target;
    }
    Weight edits = {0};
    weigh_bytes(meter, meter->edits.bytes, meter->edits.size, &edits);
    weight.elastic += edits.fixed + edits.elastic;
    at->done = end;
    return weight;
}

static void see_segment(void *context, const Segment *segment, size_t stored_size)
{
    CostMeter *meter = context;
    ARRAY(Weight) weights = {0};
    Weight all = {0};
    Place at = {0};
    for (size_t file = meter->file; file < meter->count && at.done < segment->size; file++) {
        const uint32_t end = (uint32_t)MIN(meter->ends[file] - meter->start, segment->size);
        const Weight weight = weigh_up_to(meter, segment, end, &at);
        all = (Weight){all.fixed + weight.fixed, all.elastic + weight.elastic};
        array_push(&weights, weight);
    }
    const uint64_t fixed = MIN(all.fixed, stored_size);
    for (size_t i = 0; i < weights.count; i++)
        meter->costs[meter->file + i] +=
            weights.items[i].fixed * fixed / MAX(all.fixed, 1) +
            weights.items[i].elastic * (stored_size - fixed) / MAX(all.elastic, 1);
    meter->start += segment->size;
    while (meter->file < meter->count && meter->ends[meter->file] <= meter->start)
        meter->file++;
    array_free(&weights);
}

CostMeter *cost_meter_new(const uint64_t *ends, uint64_t *costs, size_t count)
{
    CostMeter *meter = memory_zeroed(1, sizeof *meter);
    meter->ends = ends;
    meter->costs = costs;
    meter->count = count;
    meter->compressor = ZSTD_createCCtx();
    if (!meter->compressor)
        abort(); /* as for any allocation of the studio's */
    return meter;
}

SegmentObserver cost_meter_observer(CostMeter *meter)
{
    return (SegmentObserver){see_segment, meter};
}

void cost_meter_free(CostMeter *meter)
{
    if (!meter)
        return;
    ZSTD_freeCCtx(meter->compressor);
    buffer_free(&meter->edits);
    free(meter);
}
