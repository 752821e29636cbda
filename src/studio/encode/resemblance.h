/* Tells the blocks of the base that share short strings with some bytes, much faster than sorting.
 */
#ifndef SHIPDIFF_STUDIO_ENCODE_RESEMBLANCE_H
#define SHIPDIFF_STUDIO_ENCODE_RESEMBLANCE_H

#include "studio/encode/ranges.h"

typedef struct Resemblance Resemblance;

/* Borrows `base`. `size` is that of all the bytes that will be added. */
NEVER_NULL Resemblance *resemblance_new(Source *base, uint64_t size);
void resemblance_add(Resemblance *resemblance, const uint8_t *bytes, size_t size);
void resemblance_free(Resemblance *resemblance);

/* A block of the base, and how many of its sampled strings are among the bytes. */
typedef struct {
    uint64_t start;
    uint32_t size, score;
} ScoredBlock;

typedef ARRAY(ScoredBlock) ScoredBlocks;

/* Cuts `places` into blocks, and appends them. */
MUST_CHECK bool resemblance_score(const Resemblance *resemblance, const BaseRanges *places,
                                  ScoredBlocks *blocks, Work *work, Error *error);

#endif
