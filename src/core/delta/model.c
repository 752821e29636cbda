#include "core/delta/model.h"

#include <string.h>

#include "core/base/arithmetic.h"
#include "core/base/memory.h"
#include "core/delta/fields.h"
#include "core/delta/model_lane.h"
#include "core/delta/stream.h"

enum {
    MOST_LANES = 3,                /* the edits, then one or two for the literals */
    MOST_MODELLED_BLOCKS = 3072,   /* bounds the time that a segment's literals take */
    MOST_BLOCKS_IN_ONE_LANE = 512, /* a second lane has to learn everything again */
};

/* A segment on its way through the lanes. */
typedef struct {
    const Segment *segment;
    Segment *decoded; /* the same segment; NULL when encoding */
    Source *base;
    Work *work;
    size_t literal_count;
    Buffer packed; /* for each block of literals: 1 if stream_pack has it, 0 if a lane does */
    size_t lane_count;
    size_t bounds[MOST_LANES]; /* lane i has the literals from bounds[i - 1] to bounds[i] */
    Buffer outputs[MOST_LANES];
    Cursor inputs[MOST_LANES];
} Job;

static size_t block_count(const Job *job)
{
    return DIVIDE_UP(job->literal_count, LITERAL_BLOCK_BYTES);
}

static size_t block_size(const Job *job, size_t block)
{
    return MIN(job->literal_count - block * LITERAL_BLOCK_BYTES, LITERAL_BLOCK_BYTES);
}

static bool is_packed(const Job *job, size_t block)
{
    return job->packed.bytes[block] != 0;
}

/* Whether the bytes are spread as evenly as compressed data's. */
static bool looks_random(const uint8_t *bytes, size_t size)
{
    size_t counts[256] = {0}, equal_pairs = 0;
    for (size_t i = 0; i < size; i++)
        equal_pairs += counts[bytes[i]]++;
    /* Two random bytes are equal one time in 256. */
    return size >= 256 && equal_pairs * 2 * 244 < size * size;
}

/* Chooses the blocks that are not worth the model's time, and appends them to `bytes`. */
static void choose_packed(Job *job, Buffer *bytes)
{
    size_t modelled = 0;
    for (size_t block = 0; block < block_count(job); block++) {
        const uint8_t *start = job->segment->literals.bytes + block * LITERAL_BLOCK_BYTES;
        const size_t size = block_size(job, block);
        const bool packed = modelled == MOST_MODELLED_BLOCKS || looks_random(start, size);
        buffer_append_byte(&job->packed, packed);
        if (packed)
            buffer_append(bytes, start, size);
        else
            modelled++;
    }
}

/* Shares the modelled blocks evenly among the lanes. */
static void plan_lanes(Job *job)
{
    size_t modelled = 0;
    for (size_t block = 0; block < block_count(job); block++)
        modelled += !is_packed(job, block);
    job->lane_count = modelled == 0 ? 1 : modelled <= MOST_BLOCKS_IN_ONE_LANE ? 2 : 3;
    if (job->lane_count == 3) {
        size_t block = 0;
        for (size_t seen = 0; seen < modelled / 2; block++)
            seen += !is_packed(job, block);
        job->bounds[1] = block * LITERAL_BLOCK_BYTES;
    }
    if (job->lane_count > 1)
        job->bounds[job->lane_count - 1] = job->literal_count;
}

static bool run_lane(void *context, size_t index, unsigned thread, Error *error)
{
    (void)thread;
    Job *job = context;
    Segment *decoded = job->decoded;
    if (index == 0 && decoded && decoded->has_fields)
        return fields_decode(&job->inputs[0], job->base, DELTA_MAX, decoded, job->work, error);
    Lane lane = {.segment = job->segment, .base = job->base, .work = job->work};
    if (decoded)
        coder_start_decoding(&lane.coder, job->inputs[index]);
    else
        coder_start_encoding(&lane.coder, &job->outputs[index]);
    bool ok;
    if (index == 0) {
        ok = lane_code_edits(&lane, decoded ? &decoded->edits : NULL, error);
    } else {
        const LiteralRange range = {.start = job->bounds[index - 1],
                                    .end = job->bounds[index],
                                    .packed = job->packed.bytes,
                                    .decoded = decoded ? decoded->literals.bytes : NULL};
        ok = lane_code_literals(&lane, &range, error);
    }
    return ok && (coder_finish(&lane.coder) ||
                  error_format(error, "the delta's modelled data has the wrong length"));
}

/* A thread costs more than a small segment does. */
static bool run_lanes(Job *job, Error *error)
{
    Work *threads = job->segment->size < KIB(16) ? NULL : job->work;
    return work_each(threads, job->lane_count, run_lane, job, error);
}

bool model_encode(const Segment *segment, Source *base, Buffer *out, Work *work, Error *error)
{
    return model_encode_beside(segment, base, &(Buffer){0}, out, work, error);
}

bool model_encode_beside(const Segment *segment, Source *base, Buffer *fields, Buffer *out,
                         Work *work, Error *error)
{
    Job job = {
        .segment = segment, .base = base, .work = work, .literal_count = segment->literals.size};
    Buffer packed_bytes = {0};
    choose_packed(&job, &packed_bytes);
    buffer_append_byte(out, packed_bytes.size > 0);
    if (packed_bytes.size > 0) {
        stream_pack(&job.packed, out);
        stream_pack(&packed_bytes, out);
    }
    buffer_free(&packed_bytes);
    plan_lanes(&job);
    const bool ok = run_lanes(&job, error);
    if (fields->size >= job.outputs[0].size)
        buffer_truncate(fields, 0);
    for (size_t i = 0; i < job.lane_count; i++) {
        const Buffer *lane = i == 0 && fields->size > 0 ? fields : &job.outputs[i];
        if (ok) {
            binary_append_varint(out, lane->size);
            buffer_append(out, lane->bytes, lane->size);
        }
        buffer_free(&job.outputs[i]);
    }
    buffer_free(&job.packed);
    return ok;
}

/* Reads which blocks are packed, and puts their bytes in place. */
static bool read_packed(Job *job, Cursor *in)
{
    const size_t blocks = block_count(job);
    const uint64_t any = cursor_le(in, 1);
    if (any == 0) {
        memset(buffer_extend(&job->packed, blocks), 0, blocks);
        return true;
    }
    Buffer bytes = {0};
    bool ok = any == 1 && stream_unpack(in, blocks, &job->packed) && job->packed.size == blocks &&
              stream_unpack(in, job->literal_count, &bytes);
    Cursor packed = {.bytes = bytes.bytes, .size = bytes.size};
    for (size_t block = 0; ok && block < blocks; block++) {
        if (!is_packed(job, block))
            continue;
        const size_t size = block_size(job, block);
        const uint8_t *from = cursor_bytes(&packed, size);
        ok = from != NULL;
        if (ok)
            memcpy(job->decoded->literals.bytes + block * LITERAL_BLOCK_BYTES, from, size);
    }
    buffer_free(&bytes);
    return ok && packed.at == packed.size;
}

static bool read_lanes(Job *job, Cursor *in)
{
    plan_lanes(job);
    for (size_t i = 0; i < job->lane_count; i++) {
        const uint64_t size = cursor_varint(in);
        job->inputs[i] = (Cursor){.bytes = cursor_bytes(in, size), .size = (size_t)size};
    }
    return !in->overrun && in->at == in->size;
}

bool model_decode(const uint8_t *coded, size_t size, Source *base, Segment *segment, Work *work,
                  Error *error)
{
    Job job = {.segment = segment,
               .decoded = segment,
               .base = base,
               .work = work,
               .literal_count = segment->size};
    for (size_t i = 0; i < segment->matches.count; i++)
        job.literal_count -= segment->matches.items[i].size;
    segment->edits.count = 0;
    buffer_truncate(&segment->literals, 0);
    buffer_extend(&segment->literals, job.literal_count);
    Cursor in = {.bytes = coded, .size = size};
    const bool ok = read_packed(&job, &in) && read_lanes(&job, &in)
                        ? run_lanes(&job, error)
                        : error_format(error, "the delta's modelled data is damaged");
    buffer_free(&job.packed);
    return ok;
}
