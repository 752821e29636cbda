/*
 * Makes any encoder's deflate stream again from its content, with no help from zlib: our own code
 * predicts the stream, and corrections say where it is wrong. See shipdiff-compact(5).
 */
#ifndef SHIPDIFF_CORE_DEFLATE_REFLATE_H
#define SHIPDIFF_CORE_DEFLATE_REFLATE_H

#include "core/io/deflate.h"

enum {
    PREDICTION_BYTES = 2
};

/* How a stream is predicted. Zeros are no prediction. */
typedef struct {
    DeflateSettings settings; /* of the encoder that is imitated, if `enough` is 0 */
    uint16_t enough;          /* else tokens are modelled, and a longer match is not weighed */
    bool has_own_prices;      /* a block is priced by its own codes, not by the last block's */
} Prediction;

void prediction_pack(Prediction prediction, uint8_t bytes[PREDICTION_BYTES]);
MUST_CHECK bool prediction_unpack(const uint8_t bytes[PREDICTION_BYTES], Prediction *prediction);

typedef struct {
    Source *content, *stream;   /* the stream inflates to the content; both can be read anywhere */
    const uint8_t *zlib_header; /* the two bytes before the stream, or NULL */
    size_t most_bytes;          /* that the corrections may take */
} Deflated;

/*
 * Chooses a prediction and appends its corrections, if it is `*found`. `*prediction` comes in as a
 * guess, which should be the last one found.
 */
MUST_CHECK bool reflate_describe(const Deflated *deflated, Prediction *prediction,
                                 Buffer *corrections, bool *found, Work *work, Error *error);

/* Reads `content` forwards. Damaged corrections are an ERROR_FORMAT, or give another stream. */
MUST_CHECK bool reflate_write(Source *content, Prediction prediction, Cursor corrections, Sink sink,
                              Work *work, Error *error);

#endif
