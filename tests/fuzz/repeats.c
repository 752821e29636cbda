/*
 * Deltas that read their own earlier output. The first byte picks the level and, by its second bit,
 * the end of a good delta from which the rest is XORed onto it.
 */
#include "core/base/arithmetic.h"
#include "core/base/binary.h"
#include "studio/encode/delta_encode.h"
#include "studio/encode/sampling.h"
#include "tests/fuzz/fuzz.h"

enum {
    WORDS = 2500,
    COPIES = 5, /* more than a page in all */
    ENDING_BYTES = 12,
};

typedef struct {
    Source *base, *target;
    Buffer deltas[2]; /* by level */
} Sample;

static Work one_thread = {.jobs = 1};

static void make_sample(Sample *sample)
{
    Error error;
    Buffer target = {0};
    for (uint64_t copy = 0; copy < COPIES; copy++) {
        for (uint64_t word = 0; word < WORDS; word++)
            binary_append_le(&target, 8, sample_mix(1, word));
        binary_append_le(&target, 1, copy);
    }
    sample->base = source_from_copy(target.bytes, 100, "base");
    sample->target = source_from_buffer(&target, "target");
    for (DeltaLevel level = DELTA_FAST; level <= DELTA_MAX; level++) {
        Buffer *delta = &sample->deltas[level];
        REQUIRE(delta_encode(COMPACT_FORMAT_2, sample->base, sample->target, level,
                             sink_to_buffer(delta), &one_thread, &error));
        REQUIRE(delta->bytes[delta->size - 1] == 1); /* it has repeats */
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static Sample sample;
    if (size == 0)
        return 0;
    if (!sample.base)
        make_sample(&sample);
    const Buffer *good = &sample.deltas[bytes[0] & 1];
    const size_t start = bytes[0] & 2 ? good->size - ENDING_BYTES : 0;
    Buffer delta = {0}, decoded = {0};
    buffer_append(&delta, good->bytes, good->size);
    for (size_t i = 0; i < MIN(size - 1, delta.size - start); i++)
        delta.bytes[start + i] ^= bytes[1 + i];
    Error error;
    Source *coded = source_from_buffer(&delta, "delta");
    Source *target =
        delta_open(COMPACT_FORMAT_2, sample.base, coded, sample.target->size, &one_thread);
    const bool accepted = source_copy(target, sink_to_buffer(&decoded), NULL, &error);
    REQUIRE(accepted ? decoded.size == sample.target->size
                     : size > 1 && error.kind == ERROR_FORMAT);
    source_release(target);
    source_release(coded);
    buffer_free(&decoded);
    return 0;
}
