/* The matches that any encoder has to choose from: at each place, the nearest of each length. */
#ifndef SHIPDIFF_CORE_DEFLATE_CANDIDATES_H
#define SHIPDIFF_CORE_DEFLATE_CANDIDATES_H

#include "core/deflate/history.h"
#include "core/io/deflate_block.h"

enum {
    CANDIDATES_KEPT = 1 << 12, /* places */
    CANDIDATES_MOST = 14,
};

typedef struct {
    uint32_t count;
    DeflateToken longest;                  /* or zeros */
    DeflateToken matches[CANDIDATES_MOST]; /* each longer and farther than the one before */
} Candidates;

/* For each hash, a binary tree of places: sorted by their bytes, with later ones above. */
typedef struct {
    const History *history;
    uint32_t enough; /* bytes that are compared */
    uint64_t next;
    unsigned hash_bits;
    uint32_t *roots;
    uint32_t (*children)[2];
    Candidates *found;
} CandidateFinder;

void candidates_start(CandidateFinder *finder, const History *history, uint32_t enough);
void candidates_free(CandidateFinder *finder);
void candidates_find_through(CandidateFinder *finder, uint64_t offset);

/* `offset` is from the history's place on, at most the content's size, and its matches in view. */
static inline const Candidates *candidates_at(CandidateFinder *finder, uint64_t offset)
{
    if (offset >= finder->next)
        candidates_find_through(finder, offset);
    return &finder->found[offset % CANDIDATES_KEPT];
}

#endif
