#include "core/deflate/reflate.h"

#include "core/deflate/predictor.h"

enum {
    MODELLED = 0xc0, /* a first byte that no DeflateSettings have */
    OWN_PRICES = 1,
};

void prediction_pack(Prediction prediction, uint8_t bytes[PREDICTION_BYTES])
{
    if (prediction.enough > 0) {
        bytes[0] = MODELLED | (prediction.has_own_prices ? OWN_PRICES : 0);
        bytes[1] = (uint8_t)(prediction.enough - MATCH_MIN);
        return;
    }
    Buffer packed = {0};
    deflate_settings_write(prediction.settings, &packed);
    memcpy(bytes, packed.bytes, PREDICTION_BYTES);
    buffer_free(&packed);
}

bool prediction_unpack(const uint8_t bytes[PREDICTION_BYTES], Prediction *prediction)
{
    *prediction = (Prediction){0};
    if ((bytes[0] & ~OWN_PRICES) != MODELLED)
        return deflate_settings_read(&(Cursor){.bytes = bytes, .size = PREDICTION_BYTES},
                                     &prediction->settings);
    prediction->has_own_prices = bytes[0] & OWN_PRICES;
    prediction->enough = (uint16_t)(bytes[1] + MATCH_MIN);
    return true;
}

bool reflate_write(Source *content, Prediction prediction, Cursor corrections, Sink sink,
                   Work *work, Error *error)
{
    Predictor *predictor = predictor_new(content, prediction, NULL, corrections);
    bool ok = true;
    while (ok && !predictor->has_ended)
        ok = predictor_rebuild(predictor, sink, error) &&
             work_advance(work, 0, predictor->history.at - predictor->start, error);
    predictor_free(predictor);
    return ok;
}
