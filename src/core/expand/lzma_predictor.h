/*
 * Predicts the tokens that an LZMA encoder chose, by looking for the cheapest way through the
 * content as it does. What it predicts is part of compact format 2, down to how ties are broken.
 */
#ifndef SHIPDIFF_CORE_EXPAND_LZMA_PREDICTOR_H
#define SHIPDIFF_CORE_EXPAND_LZMA_PREDICTOR_H

#include "core/expand/lzma_prices.h"
#include "core/expand/lzma_window.h"

typedef struct LzmaPredictor LzmaPredictor;

/* It borrows both, and the window is kept at the model's position. */
NEVER_NULL LzmaPredictor *lzma_predictor_new(const LzmaModel *model, LzmaWindow *window,
                                             LzmaEncoder encoder);
void lzma_predictor_free(LzmaPredictor *predictor);

/* The token at the model's position, which is not the content's end. */
LzmaToken lzma_predict(LzmaPredictor *predictor);
/* Takes the token that the model has coded since, and tells whether it was the one predicted. */
bool lzma_predictor_learn(LzmaPredictor *predictor, LzmaToken token);

#endif
