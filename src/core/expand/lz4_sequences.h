/* An LZ4 block as its plain bytes and a list of matches. What lies between matches is literal. */
#ifndef SHIPDIFF_CORE_EXPAND_LZ4_SEQUENCES_H
#define SHIPDIFF_CORE_EXPAND_LZ4_SEQUENCES_H

#include <stdbool.h>

#include "core/base/array.h"
#include "core/base/buffer.h"

enum {
    LZ4_SHORTEST = 4,
    LZ4_FARTHEST = 65535,
    LZ4_NIBBLE_MOST = 15,     /* a count of this or more goes on in further bytes */
    LZ4_FINAL_LITERALS = 5,   /* encoders end no match within this of the block's end, */
    LZ4_FINAL_UNMATCHED = 12, /* and start none within this */
    LZ4_LARGEST_BLOCK = 4 << 20,
};

/* Signed, because parsers subtract positions freely. A length of 0 is no match. */
typedef struct {
    int32_t start, length, distance;
} Lz4Match;

typedef ARRAY(Lz4Match) Lz4Matches;

static inline int32_t lz4_match_end(Lz4Match match)
{
    return match.start + match.length;
}

/* The bytes that a count takes beyond its half of the token. */
static inline int32_t lz4_count_bytes(int32_t count)
{
    return (count + 255 - LZ4_NIBBLE_MOST) / 255;
}

/* The matches are in order, apart, and within `plain`. */
void lz4_sequences_write(const Buffer *plain, const Lz4Matches *matches, Buffer *block);
/* False unless the matches are true of `plain`, and lz4_sequences_write gives `block` back. */
bool lz4_sequences_read(const Buffer *plain, const Buffer *block, Lz4Matches *matches);

#endif
