/* A quick hash for telling things apart. It proves nothing, and is never stored. */
#ifndef SHIPDIFF_STUDIO_PAIR_MIX_H
#define SHIPDIFF_STUDIO_PAIR_MIX_H

#include <stdint.h>

static inline uint64_t mix(uint64_t state, uint64_t value)
{
    const uint64_t golden = 0x9e3779b97f4a7c15U;
    state = (state + golden) * golden;
    state = (state ^ state >> 32 ^ value) * golden;
    return (state ^ state >> 29) * golden;
}

#endif
