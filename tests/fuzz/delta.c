/*
 * The delta decoders of each format. The first byte picks the level and, by its second bit, what
 * the rest is: bytes to XOR onto a good delta, or onto the target, which must then come back from
 * its own delta.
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
    CompactFormat format;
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

static Buffer encode(const Sample *sample, const Buffer *target, DeltaLevel level)
{
    Error error;
    Buffer delta = {0};
    Source *source = source_from_copy(target->bytes, target->size, "target");
    REQUIRE(delta_encode(sample->format, sample->base, source, level, sink_to_buffer(&delta),
                         &one_thread, &error));
    source_release(source);
    return delta;
}

/* Empties `delta`. */
static bool decode(const Sample *sample, Buffer *delta, uint64_t size, Buffer *decoded)
{
    Error error;
    Source *coded = source_from_buffer(delta, "delta");
    Source *target = delta_open(sample->format, sample->base, coded, size, &one_thread);
    const bool accepted = source_copy(target, sink_to_buffer(decoded), NULL, &error);
    REQUIRE(accepted || error.kind == ERROR_FORMAT);
    source_release(target);
    source_release(coded);
    return accepted;
}

static void make_sample(CompactFormat format, Sample *sample)
{
    sample->format = format;
    Buffer base = make_table(1);
    sample->base = source_from_buffer(&base, "base");
    sample->target = make_table(5);
    sample->deltas[DELTA_FAST] = encode(sample, &sample->target, DELTA_FAST);
    sample->deltas[DELTA_MAX] = encode(sample, &sample->target, DELTA_MAX);
}

static void try_input(const Sample *sample, const uint8_t *bytes, size_t size)
{
    const DeltaLevel level = bytes[0] & 1 ? DELTA_MAX : DELTA_FAST;
    Buffer decoded = {0};
    if (bytes[0] & 2) {
        Buffer target = overlay(&sample->target, bytes + 1, size - 1);
        Buffer delta = encode(sample, &target, level);
        REQUIRE(decode(sample, &delta, target.size, &decoded) && buffers_equal(&decoded, &target));
        buffer_free(&target);
    } else {
        Buffer delta = overlay(&sample->deltas[level], bytes + 1, size - 1);
        if (decode(sample, &delta, sample->target.size, &decoded))
            REQUIRE(decoded.size == sample->target.size);
    }
    buffer_free(&decoded);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static Sample samples[COMPACT_FORMAT_NEWEST + 1];
    if (size == 0)
        return 0;
    for (CompactFormat format = COMPACT_FORMAT_1; format <= COMPACT_FORMAT_NEWEST; format++) {
        if (!samples[format].base)
            make_sample(format, &samples[format]);
        try_input(&samples[format], bytes, size);
    }
    return 0;
}
