/* The few ARM64 instructions that hold parts of addresses. */
#ifndef SHIPDIFF_CORE_DELTA_ARM64_H
#define SHIPDIFF_CORE_DELTA_ARM64_H

#include <stdbool.h>
#include <stdint.h>

static inline bool arm64_is_adrp(uint32_t word)
{
    return (word & 0x9f000000U) == 0x90000000U;
}

/* How many pages an ADRP reaches, in 21 bits. */
static inline uint32_t arm64_pages(uint32_t word)
{
    return (word >> 29 & 3) | (word >> 3 & 0x1ffffc);
}

static inline uint32_t arm64_with_pages(uint32_t word, uint32_t pages)
{
    return (word & 0x9f00001fU) | (pages & 3) << 29 | (pages & 0x1ffffc) << 3;
}

/* The logarithm of the unit of the 12-bit offset in an ADD, a load or a store; otherwise -1. */
static inline int arm64_offset_scale(uint32_t word)
{
    if ((word & 0xffc00000U) == 0x91000000U)
        return 0;
    if ((word & 0x3b000000U) != 0x39000000U)
        return -1;
    return (word & 0x04800000U) == 0x04800000U ? 4 : (int)(word >> 30);
}

#endif
