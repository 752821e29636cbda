/*
 * In a table of addresses, every entry may change at once, and leave the matcher too few equal
 * bytes. The differences between its rows stay, and find it again.
 */
#ifndef SHIPDIFF_STUDIO_ENCODE_SHIFTED_TABLES_H
#define SHIPDIFF_STUDIO_ENCODE_SHIFTED_TABLES_H

#include "core/delta/segment.h"

/* Adds matches for such tables among what `matches` leave of the chunk. */
MUST_CHECK bool shifted_tables_match(Source *base, const Buffer *chunk, Matches *matches,
                                     Error *error);

#endif
