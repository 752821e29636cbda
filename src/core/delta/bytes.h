/* Loading, hashing and comparing bytes in the inner loops. */
#ifndef SHIPDIFF_CORE_DELTA_BYTES_H
#define SHIPDIFF_CORE_DELTA_BYTES_H

#include <stdint.h>
#include <string.h>

#define IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)
#define GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15)

static inline uint32_t bytes_load32(const uint8_t *bytes)
{
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return IS_BIG_ENDIAN ? __builtin_bswap32(word) : word;
}

static inline uint64_t bytes_load64(const uint8_t *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return IS_BIG_ENDIAN ? __builtin_bswap64(word) : word;
}

static inline size_t bytes_common_prefix(const uint8_t *left, const uint8_t *right, size_t size)
{
    size_t at = 0;
    for (; at + 8 <= size; at += 8) {
        const uint64_t differing = bytes_load64(left + at) ^ bytes_load64(right + at);
        if (differing)
            return at + (size_t)__builtin_ctzll(differing) / 8;
    }
    while (at < size && left[at] == right[at])
        at++;
    return at;
}

static inline size_t bytes_count_equal(const uint8_t *left, const uint8_t *right, size_t size)
{
    const uint64_t ones = UINT64_C(0x0101010101010101), low_bits = ones * 0x7f;
    size_t at = 0, equal = 0;
    for (; at + 8 <= size; at += 8) {
        const uint64_t differing = bytes_load64(left + at) ^ bytes_load64(right + at);
        const uint64_t flags = ((((differing & low_bits) + low_bits) | differing) >> 7) & ones;
        equal += 8 - ((flags * ones) >> 56);
    }
    for (; at < size; at++)
        equal += left[at] == right[at];
    return equal;
}

#endif
