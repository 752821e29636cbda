/*
 * Three ways to choose a block's matches, each made to agree with one of liblz4's compressors.
 * Their every choice is part of compact format 2. Each appends to `matches`.
 */
#ifndef SHIPDIFF_CORE_EXPAND_LZ4_PARSERS_H
#define SHIPDIFF_CORE_EXPAND_LZ4_PARSERS_H

#include "core/base/work.h"
#include "core/expand/lz4_search.h"

/* Takes the first match that a small table offers. */
void lz4_parse_greedy(const Buffer *plain, Lz4Matches *matches);

/* Holds a match back while a longer one overlaps its end. Fails only if it is cancelled. */
MUST_CHECK bool lz4_parse_lazy(const Lz4Index *index, const Lz4Search *search, Lz4Matches *matches,
                               Work *work, Error *error);

/* Finds the cheapest way through each stretch of overlapping matches. Fails likewise. */
MUST_CHECK bool lz4_parse_optimal(const Lz4Index *index, const Lz4Search *search,
                                  Lz4Matches *matches, Work *work, Error *error);

#endif
