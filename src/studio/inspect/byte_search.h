/* Finding what someone typed among the bytes of either side. */
#ifndef SHIPDIFF_STUDIO_INSPECT_BYTE_SEARCH_H
#define SHIPDIFF_STUDIO_INSPECT_BYTE_SEARCH_H

#include "studio/inspect/byte_diff.h"

/* Starts zeroed. */
typedef struct {
    Buffer plain;
    Buffer wide; /* the same text as little-endian UTF-16; empty for hex digits */
} ByteQuery;

/* Pairs of hex digits, with or without blanks, are bytes. All else is text, as is what is quoted.
 */
void byte_query_parse(ByteQuery *query, const char *typed);
void byte_query_free(ByteQuery *query);

/* The position of the first match at or after `from`, or of the last before it; else NO_OFFSET. */
MUST_CHECK bool byte_search(ByteDiff *diff, const ByteQuery *query, uint64_t from, bool forwards,
                            uint64_t *found, Work *work, Error *error);

#endif
