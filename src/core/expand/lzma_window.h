/*
 * A window that slides over content, and the matches at each position in it. They are those of a
 * binary tree under a hash of four bytes ("bt4"), and do not depend on which were asked for.
 */
#ifndef SHIPDIFF_CORE_EXPAND_LZMA_WINDOW_H
#define SHIPDIFF_CORE_EXPAND_LZMA_WINDOW_H

#include <string.h>

#include "core/expand/lzma_model.h"
#include "core/io/source.h"

enum {
    LZMA_LOOKAHEAD = 4096 /* matches may be asked for at this many positions from the current */
};

/* In order of length, each the nearest that was found of its length. */
typedef struct {
    const LzmaToken *items;
    unsigned count;
} LzmaMatches;

typedef struct {
    Source *content;
    uint32_t size, dictionary;
    unsigned enough; /* a match this long ends a search, and is listed as no longer */
    uint8_t *bytes;
    uint32_t start, end, capacity; /* of what `bytes` holds of the content */
    struct LzmaIndex *index;
} LzmaWindow;

/* `content` is under 4 GiB, and is read forwards. The caller has bounded `dictionary`. */
void lzma_window_start(LzmaWindow *window, Source *content, uint32_t dictionary, unsigned enough);
void lzma_window_free(LzmaWindow *window);
/* Makes `position` current. It starts at 0, and moves by at most a token at a time. */
MUST_CHECK bool lzma_window_move(LzmaWindow *window, uint32_t position, Error *error);
LzmaMatches lzma_window_matches(LzmaWindow *window, uint32_t position);

static inline const uint8_t *lzma_window_at(const LzmaWindow *window, uint32_t position)
{
    return window->bytes + (position - window->start);
}

/* The first offset, from `from` up to `limit`, at which `here` differs from what lies before. */
static inline unsigned lzma_agreement(const uint8_t *here, uint32_t distance, unsigned from,
                                      unsigned limit)
{
    const uint8_t *there = here - distance;
    if (from < limit && here[from] != there[from])
        return from;
    while (from + 8 <= limit && memcmp(here + from, there + from, 8) == 0)
        from += 8;
    while (from < limit && here[from] == there[from])
        from++;
    return from;
}

#endif
