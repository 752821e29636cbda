/*
 * The delta decoders. The first byte picks the level and, by its second bit, what the rest is:
 * bytes to XOR onto a good delta, or onto the target, which must then come back from its own delta.
 */
#include "core/delta/delta.h"
#include "core/base/binary.h"
#include "studio/encode/delta_encode.h"
#include "tests/fuzz/fuzz.h"

enum {
    RECORDS = 600,
    RECORD_BYTES = 12
};

typedef struct {
    Source *base;
    Buffer target, deltas[2]; /* by level */
} Sample;

static Work one_thread = {.jobs = 1};

/* Records that end in an address, which moves with `version`. Some are in one version only. */
static Buffer make_table(uint32_t version)
{
    Buffer table = {0};
    for (uint32_t i = 0; i < RECORDS; i++) {
        uint8_t record[RECORD_BYTES];
        binary_store_le(record, 8, (i + 1) * UINT64_C(0x9e3779b97f4a7c15));
        binary_store_le(record + 8, 4, (uint64_t)(i * 7 % RECORDS + version) * RECORD_BYTES);
        if (i / 10 % 20 != version)
            buffer_append(&table, record, sizeof record);
    }
    return table;
}

static Buffer encode(Source *base, const Buffer *target, DeltaLevel level)
{
    Error error;
    Buffer delta = {0};
    Source *source = source_from_copy(target->bytes, target->size, "target");
    REQUIRE(delta_encode(COMPACT_FORMAT_1, base, source, level, sink_to_buffer(&delta), &one_thread,
                         &error));
    source_release(source);
    return delta;
}

/* Empties `delta`. */
static bool decode(Source *base, Buffer *delta, uint64_t size, Buffer *decoded)
{
    Error error;
    Source *coded = source_from_buffer(delta, "delta");
    Source *target = delta_open(COMPACT_FORMAT_1, base, coded, size, &one_thread);
    const bool accepted = source_copy(target, sink_to_buffer(decoded), NULL, &error);
    REQUIRE(accepted || error.kind == ERROR_FORMAT);
    source_release(target);
    source_release(coded);
    return accepted;
}

static void make_sample(Sample *sample)
{
    Buffer base = make_table(1);
    sample->base = source_from_buffer(&base, "base");
    sample->target = make_table(5);
    sample->deltas[DELTA_FAST] = encode(sample->base, &sample->target, DELTA_FAST);
    sample->deltas[DELTA_MAX] = encode(sample->base, &sample->target, DELTA_MAX);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static Sample sample;
    if (size == 0)
        return 0;
    if (!sample.base)
        make_sample(&sample);
    const DeltaLevel level = bytes[0] & 1 ? DELTA_MAX : DELTA_FAST;
    Buffer decoded = {0};
    if (bytes[0] & 2) {
        Buffer target = overlay(&sample.target, bytes + 1, size - 1);
        Buffer delta = encode(sample.base, &target, level);
        REQUIRE(decode(sample.base, &delta, target.size, &decoded) &&
                buffers_equal(&decoded, &target));
        buffer_free(&target);
    } else {
        Buffer delta = overlay(&sample.deltas[level], bytes + 1, size - 1);
        if (decode(sample.base, &delta, sample.target.size, &decoded))
            REQUIRE(decoded.size == sample.target.size);
    }
    buffer_free(&decoded);
    return 0;
}
