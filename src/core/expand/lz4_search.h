/*
 * Finds matches in a block by chains of equal hashes. Which match a search settles on is part of
 * compact format 2, and is chosen to agree with LZ4HC, also where that misses a better one.
 */
#ifndef SHIPDIFF_CORE_EXPAND_LZ4_SEARCH_H
#define SHIPDIFF_CORE_EXPAND_LZ4_SEARCH_H

#include "core/expand/lz4_sequences.h"

typedef struct {
    const uint8_t *bytes;
    int32_t size;
    /* For each position, how far back the last with its hash is. LZ4_FARTHEST also means none. */
    uint16_t *links;
} Lz4Index;

/* `takes_rarest` goes with `skips_runs`, and `is_old` with neither. */
typedef struct {
    int32_t tries;
    bool skips_runs;   /* a run of one byte counts as one candidate */
    bool takes_rarest; /* follows the sparsest chain that passes through the best match */
    bool is_old;       /* screens a candidate by one byte, not two, and stops a byte earlier */
} Lz4Search;

static inline uint32_t lz4_hash(uint32_t word, unsigned bits)
{
    return word * UINT32_C(2654435761) >> (32 - bits);
}

/* Borrows `plain`, which has at most LZ4_LARGEST_BLOCK bytes. */
void lz4_index_build(Lz4Index *index, const Buffer *plain);
void lz4_index_free(Lz4Index *index);

/*
 * The longest match that covers the four bytes at `at`, starts no earlier than `earliest`, and is
 * longer than `to_beat`; or none. `at` is at least LZ4_FINAL_UNMATCHED before the end.
 */
Lz4Match lz4_search(const Lz4Index *index, const Lz4Search *search, int32_t at, int32_t earliest,
                    int32_t to_beat);

#endif
