/* Predicts the tokens of zlib, Info-ZIP and gzip, and goes on from any others that it is told. */
#ifndef SHIPDIFF_CORE_DEFLATE_CHAINED_H
#define SHIPDIFF_CORE_DEFLATE_CHAINED_H

#include "core/deflate/history.h"
#include "core/io/matcher.h"

typedef struct {
    History *history;
    DeflateSettings settings;
    MatchLevel level;
    bool is_lazy;
    uint32_t farthest;
    uint64_t floor;     /* no match starts at or before it */
    DeflateToken ahead; /* the match at `ahead_at`, or zeros */
    uint64_t ahead_at;
} Chained;

void chained_start(Chained *chained, History *history, DeflateSettings settings);
/* The token at the history's place, which is in view and not the end. */
DeflateToken chained_predict(Chained *chained);
/* Moves the history past the token that was really there. */
void chained_accept(Chained *chained, DeflateToken token);
/* Whether the encoder ends a block that began at `start`, and has been accepted up to here. */
bool chained_block_is_full(const Chained *chained, const DeflateBlock *block, uint64_t start);

#endif
