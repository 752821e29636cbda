/* Codes the tokens of any encoder as choices among the candidates, and learns its habits. */
#ifndef SHIPDIFF_CORE_DEFLATE_MODELLED_H
#define SHIPDIFF_CORE_DEFLATE_MODELLED_H

#include "core/deflate/route.h"

typedef struct {
    History *history;
    Corrections *corrections;
    CandidateFinder finder;
    Route route;
    uint32_t strays; /* a bit for each of the last choices that left the route, the latest lowest */
    uint32_t declined; /* the longest match at the last place, if a literal was taken there */
    uint32_t *starts;  /* the last token to start with four bytes, by their hash */
    unsigned start_bits;
    unsigned haste; /* rises where `starts` foretell a token and the route does not, and falls
                       likewise */
} Modelled;

NEVER_NULL Modelled *modelled_new(History *history, Corrections *corrections, uint32_t enough);
void modelled_free(Modelled *modelled);

/* Codes the token at the history's place, which ends by `limit`. False if it is impossible. */
MUST_CHECK bool modelled_code(Modelled *modelled, uint64_t limit, DeflateToken *token);

#endif
