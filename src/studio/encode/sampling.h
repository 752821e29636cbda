/*
 * Places chosen by the bytes that stand there, so that equal content is sampled alike wherever it
 * lies, and most places need no look at a table.
 */
#ifndef SHIPDIFF_STUDIO_ENCODE_SAMPLING_H
#define SHIPDIFF_STUDIO_ENCODE_SAMPLING_H

#include "core/delta/bytes.h"

enum {
    SAMPLE_BYTES = 24, /* what sample_hash reads */
    SAMPLE_RARITY = 4,
};

/* The first place from `at` on that is one in 2^`rarity`, or else `end` or more. It reads 8 bytes.
 */
static inline size_t sample_next(const uint8_t *bytes, size_t at, size_t end, unsigned rarity)
{
    while (at < end && (bytes_load64(bytes + at) * GOLDEN_RATIO) >> (64 - rarity) != 0)
        at++;
    return at;
}

/* The end of the places at which a whole sample fits before `end`. */
static inline size_t sample_limit(size_t end)
{
    return end < SAMPLE_BYTES ? 0 : end - SAMPLE_BYTES + 1;
}

static inline uint64_t sample_mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0xd6e8feb86659fd93);
    return hash ^ hash >> 32;
}

static inline uint64_t sample_hash(const uint8_t *bytes)
{
    uint64_t hash = 0;
    for (size_t at = 0; at < SAMPLE_BYTES; at += 8)
        hash = sample_mix(hash, bytes_load64(bytes + at));
    return hash;
}

#endif
