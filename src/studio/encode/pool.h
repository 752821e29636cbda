/* The parts of the base that the fine pass searches: joined in memory, under a suffix array. */
#ifndef SHIPDIFF_STUDIO_ENCODE_POOL_H
#define SHIPDIFF_STUDIO_ENCODE_POOL_H

#include "studio/encode/ranges.h"

enum {
    POOL_SHORTEST_MATCH = 8,
    POOL_MOST_BYTES = 96 << 20,
};

/* Starts zeroed. */
typedef struct {
    Buffer bytes;
    Matches pieces; /* each one's `target` is its offset in `bytes` */
    int32_t *suffixes;
    uint32_t *first_with_pair; /* by a suffix's first two bytes: its rank is at least this */
    uint64_t *filter;          /* a bit for the hash of every POOL_SHORTEST_MATCH bytes */
    unsigned filter_bits;
} Pool;

/* `ranges` are merged. */
MUST_CHECK bool pool_build(Pool *pool, Source *base, const BaseRanges *ranges, Work *work,
                           Error *error);
void pool_free(Pool *pool);

/* Where a byte of the base is in the pool, or -1. */
int64_t pool_place(const Pool *pool, uint64_t base);
/* Adds the matches in the base that a match in the pool stands for. */
void pool_add_match(const Pool *pool, Matches *matches, uint32_t place, uint32_t target,
                    uint32_t size);

/* The rank at which `text` would stand among the suffixes; -1 if none begins as it does. */
int64_t pool_rank(const Pool *pool, const uint8_t *text, size_t size);

#endif
