/* Finds literals that the target already had, further back than a compressor looks. */
#ifndef SHIPDIFF_STUDIO_ENCODE_REPEATS_H
#define SHIPDIFF_STUDIO_ENCODE_REPEATS_H

#include "core/delta/segment.h"

typedef struct Repeats Repeats;

/* Borrows `target`. */
NEVER_NULL Repeats *repeats_new(Source *target, uint64_t base_size);
void repeats_free(Repeats *repeats);

/* Puts repeats among the matches of the chunk at `start`. Chunks come in order. */
MUST_CHECK bool repeats_find(Repeats *repeats, const Buffer *chunk, uint64_t start,
                             Matches *matches, Error *error);

/* Writes what ends a delta: the pages that its repeats read, for core/delta/kept_pages.h. */
MUST_CHECK bool repeats_write_pages(const Repeats *repeats, Sink sink, Error *error);

#endif
