#include "core/delta/model_coder.h"

/* The logistic function at every LOGIT_STEP. */
const uint16_t coder_chances[LOGIT_POINTS] = {
    1,     1,     2,     2,     3,     4,     5,     6,     8,     10,    13,    17,    22,
    28,    36,    47,    60,    77,    98,    126,   162,   208,   267,   342,   439,   562,
    720,   922,   1179,  1506,  1921,  2446,  3108,  3938,  4971,  6249,  7812,  9702,  11955,
    14595, 17625, 21025, 24743, 28693, 32768, 36843, 40793, 44511, 47911, 50941, 53581, 55834,
    57724, 59287, 60565, 61598, 62428, 63090, 63615, 64030, 64357, 64614, 64816, 64974, 65097,
    65194, 65269, 65328, 65374, 65410, 65438, 65459, 65476, 65489, 65500, 65508, 65514, 65519,
    65523, 65526, 65528, 65530, 65531, 65532, 65533, 65534, 65534, 65535, 65535};

static void start(Coder *coder)
{
    coder->low = 0;
    coder->high = UINT32_MAX;
    coder->code = 0;
    int logit = -LOGIT_MOST;
    for (int i = 0; i < CHANCE_ONE >> 4; i++) {
        while (logit < LOGIT_MOST && logit_chance(logit) < i * 16 + 8)
            logit++;
        coder->logits[i] = (int16_t)logit;
    }
    for (unsigned count = 0; count <= COUNTER_MOST; count++)
        coder->rates[count] = (uint16_t)(2 * CHANCE_ONE / (2 * count + 3));
}

static void take_byte(Coder *coder)
{
    Cursor *in = &coder->in;
    coder->code = coder->code << 8 | (in->at < in->size ? in->bytes[in->at] : 0U);
    in->at++;
}

void coder_start_encoding(Coder *coder, Buffer *out)
{
    start(coder);
    coder->out = out;
    coder->in = (Cursor){0};
}

void coder_start_decoding(Coder *coder, Cursor in)
{
    start(coder);
    coder->out = NULL;
    coder->in = in;
    for (int i = 0; i < 4; i++)
        take_byte(coder);
}

void coder_shift(Coder *coder)
{
    while ((coder->low ^ coder->high) >> 24 == 0) {
        if (coder->out)
            buffer_append_byte(coder->out, (uint8_t)(coder->low >> 24));
        else
            take_byte(coder);
        coder->low <<= 8;
        coder->high = coder->high << 8 | 0xff;
    }
}

bool coder_finish(Coder *coder)
{
    if (!coder->out)
        return coder->in.at == coder->in.size + CODER_READ_AHEAD;
    /* The top bytes of the bounds differ, so this one, with zeros after it, lies between them. */
    buffer_append_byte(coder->out, (uint8_t)((coder->low >> 24) + 1));
    return true;
}

unsigned table_bits(uint64_t items, unsigned most)
{
    unsigned bits = 6;
    while (bits < most && items >> bits != 0)
        bits++;
    return bits;
}
