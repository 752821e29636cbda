/* Codes the matches that a block has, given those that a parser predicted for it. */
#ifndef SHIPDIFF_CORE_EXPAND_LZ4_CORRECTIONS_H
#define SHIPDIFF_CORE_EXPAND_LZ4_CORRECTIONS_H

#include "core/expand/lz4_search.h"

/* Appends nothing if the prediction is right. `actual` is true of the indexed bytes. */
void lz4_corrections_write(const Lz4Index *index, const Lz4Matches *predicted,
                           const Lz4Matches *actual, Buffer *corrections);
/* Reads corrections that are not empty. False if they are damaged. */
bool lz4_corrections_read(const Lz4Index *index, const Lz4Matches *predicted,
                          const Buffer *corrections, Lz4Matches *actual);

#endif
