/*
 * Where a stream differs from its prediction. As in model_coder.h, one body of code writes and
 * reads: a function takes the true value, which a reader may make up, and returns the one coded.
 */
#ifndef SHIPDIFF_CORE_DEFLATE_CORRECTIONS_H
#define SHIPDIFF_CORE_DEFLATE_CORRECTIONS_H

#include "core/delta/model_coder.h"

enum {
    NUMBER_BITS = 25,
    MIXED_CONTEXTS = 5,
};

/* Each learns for itself. The order is part of the format. */
typedef enum {
    ASK_BARE,
    ASK_SIZE,
    ASK_FLOOR,
    ASK_END,
    ASK_TOKEN,
    ASK_HASTY,
    ASK_MATCH,
    ASK_LENGTH,
    ASK_LONGER,
    ASK_DISTANCE,
    ASK_KIND,
    ASK_LAST,
    ASK_PADDING,
    ASK_TABLES,
    ASK_CODE,
    ASK_CODE_COUNT,
    ASK_ITEM,
    ASK_RUN,
    QUESTIONS
} Question;

enum {
    QUESTION_CONTEXTS = 8
};

typedef struct Learned Learned;

typedef struct {
    Buffer *out; /* NULL when reading */
    Cursor in;
    uint64_t hits;       /* before the first miss: so far if writing, and to come if reading */
    unsigned table_bits; /* of the hashed counters */
    Learned *learned;    /* NULL until the first miss */
    Coder *coder;
} Corrections;

/* Appends to `out`, or reads `in` if that is NULL. `size` is that of the content. */
void corrections_start(Corrections *corrections, Buffer *out, Cursor in, uint64_t size);
/* Begins to code at once, for a stream that is sure to need it. */
void corrections_engage(Corrections *corrections);
/* False if a reader has not used exactly its input. */
bool corrections_finish(Corrections *corrections);
void corrections_free(Corrections *corrections);
bool corrections_overrun(const Corrections *corrections);

/* Whether a prediction fails. Nothing at all is written if none does. */
bool corrections_ask(Corrections *corrections, Question question, unsigned context, bool miss);

static inline bool corrections_miss(Corrections *corrections, Question question, unsigned context,
                                    bool miss)
{
    if (corrections->coder || (corrections->out ? miss : corrections->hits == 0))
        return corrections_ask(corrections, question, context, miss);
    corrections->hits += corrections->out ? 1 : UINT64_MAX;
    return false;
}

/* These only follow a miss. A number is below 2^NUMBER_BITS. */
uint32_t corrections_number(Corrections *corrections, Question question, uint32_t number);
bool corrections_mixed(Corrections *corrections, Question question,
                       const uint32_t contexts[MIXED_CONTEXTS], bool bit);

/* A number that is probably `expected`. */
static inline uint32_t corrections_value(Corrections *corrections, Question question,
                                         unsigned context, uint32_t expected, uint32_t value)
{
    return corrections_miss(corrections, question, context, value != expected)
               ? corrections_number(corrections, question, value)
               : expected;
}

#endif
