/* Gathering a segment's matches. */
#ifndef SHIPDIFF_STUDIO_ENCODE_MATCHES_H
#define SHIPDIFF_STUDIO_ENCODE_MATCHES_H

#include "core/delta/segment.h"

/* Appends a match, or lengthens the last one if this one continues it. */
void matches_add(Matches *matches, uint64_t base, uint32_t target, uint32_t size);
/* Adds the matches of each list in turn, and frees the lists and their array. */
void matches_join(Matches *matches, Matches *lists, size_t count);

#endif
