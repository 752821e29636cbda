/*
 * Divides content into the literals and matches that Zip 3.0 and gzip 1.12 choose. The rules and
 * the numbers for each level are those of their deflate.c; see infozip.h.
 */
#ifndef SHIPDIFF_CORE_IO_MATCHER_H
#define SHIPDIFF_CORE_IO_MATCHER_H

#include "core/io/deflate.h"
#include "core/io/deflate_block.h"

enum {
    FARTHEST_OF_THREE_BYTES = 4096, /* at the levels that look ahead */
    LAST_GREEDY_LEVEL = 3,
    MATCHER_MARGIN = 262 /* a choice made this far from the content's end does not depend on it */
};

typedef struct {
    uint16_t candidates; /* how many earlier places are tried, nearest first */
    uint16_t enough;     /* a match this long is taken without trying more */
    uint16_t indexed;    /* the inside of a longer match is never a candidate */
    uint16_t final;      /* a match this long is not weighed against one at the next byte */
    uint16_t strong;     /* against one this long, a quarter of the candidates are tried */
} MatchLevel;

/* For levels 1 to 9. zlib has the same. */
extern const MatchLevel match_levels[];

typedef struct Matcher Matcher;

typedef struct {
    DeflateToken token;
    uint32_t size; /* of the bytes that it stands for; 0 at the content's end, with no token */
    uint64_t start;
    uint64_t made_at; /* `start`, or the next offset at a level that looks there first */
} MatchChoice;

/* Borrows `content`. The settings' level is from 1 to 9. */
NEVER_NULL Matcher *matcher_new(Source *content, DeflateSettings settings);
void matcher_free(Matcher *matcher);

MUST_CHECK bool matcher_next(Matcher *matcher, MatchChoice *choice, Error *error);

/*
 * The content from `offset` to the end of the last choice, valid until the next. NULL if those
 * programs would have forgotten its start by now.
 */
const uint8_t *matcher_recall(const Matcher *matcher, uint64_t offset);

#endif
