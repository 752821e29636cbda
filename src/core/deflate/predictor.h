/* Predicts a deflate stream from its content a piece at a time, and codes where that fails. */
#ifndef SHIPDIFF_CORE_DEFLATE_PREDICTOR_H
#define SHIPDIFF_CORE_DEFLATE_PREDICTOR_H

#include "core/deflate/chained.h"
#include "core/deflate/modelled.h"
#include "core/deflate/piece.h"
#include "core/deflate/reflate.h"

typedef struct {
    Prediction prediction;
    History history;
    Corrections corrections;
    Chained chained;
    Modelled *modelled; /* NULL unless the prediction is */

    /* Gives up, with an ERROR_FORMAT, at a miss that right settings would not have. */
    bool is_strict;
    bool has_ended;

    /* The last piece. */
    DeflateBlock block;
    BlockForm form;
    uint64_t start;
    bool is_last, goes_on;
    unsigned end_padding;
    bool is_full;                      /* it ended by its encoder's rule */
    unsigned ending;                   /* a context: see Ending */
    unsigned empties;                  /* pieces in a row */
    uint32_t bare_size, modelled_size; /* of the last such piece */
    BlockCodes last_codes;
    Piece nothing; /* stands for the truth when corrections are read */
} Predictor;

/* Borrows `content`. Appends corrections to `out`, or reads them from `in` if that is NULL. */
NEVER_NULL Predictor *predictor_new(Source *content, Prediction prediction, Buffer *out, Cursor in);
void predictor_free(Predictor *predictor);

/* Writes the corrections for the next piece. */
MUST_CHECK bool predictor_describe(Predictor *predictor, const Piece *actual, Error *error);
/* Reads them, and writes the piece. */
MUST_CHECK bool predictor_rebuild(Predictor *predictor, Sink sink, Error *error);

#endif
