/* Finding the formula that predicts one value of some rows at the least cost. */
#ifndef SHIPDIFF_STUDIO_ENCODE_FORMULA_SEARCH_H
#define SHIPDIFF_STUDIO_ENCODE_FORMULA_SEARCH_H

#include "core/expand/formula.h"

/* A value, and what a Guesser knows when it comes to it. */
typedef struct {
    uint64_t origins[ORIGINS];
    uint64_t value;
} Example;

/*
 * `*formula` comes in as the last one written, which is cheap to write again, and is kept unless
 * another does better. Of `guesser`, only the file is used.
 */
MUST_CHECK bool formula_search(Guesser guesser, const Example *examples, size_t count,
                               Formula *formula, Error *error);

#endif
