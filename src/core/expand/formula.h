/* Predicting a value in a SpanRow from the values before it and from the container's own bytes. */
#ifndef SHIPDIFF_CORE_EXPAND_FORMULA_H
#define SHIPDIFF_CORE_EXPAND_FORMULA_H

#include "core/expand/span_map.h"

/*
 * The places that a formula can count from. Those below ROW_PLACES are the latest of that value:
 * this row's if it has been read, else the row before's. The numbers are part of the format.
 */
enum {
    ORIGIN_FILE_START = ROW_PLACES,
    ORIGIN_FILE_END,
    ORIGINS
};

enum {
    FORMULA_MOST_FIELDS = 3,
    FORMULA_WIDEST_FIELD = 8,
};

/* Some little-endian numbers in a row. */
typedef struct {
    uint8_t origin;
    int8_t distance;
    uint8_t width, count; /* a count of 0 means none */
} Fields;

/* An origin, plus the fields, plus a constant, modulo 2^64. */
typedef struct {
    uint64_t constant;
    Fields fields;
    uint8_t origin;
} Formula;

typedef struct {
    uint64_t origins[ORIGINS];
    Source *windows[ORIGINS];
} Guesser;

void guesser_start(Guesser *guesser, Source *file);
void guesser_free(Guesser *guesser);
/* Fields that do not lie wholly within the file count as 0. */
MUST_CHECK bool guesser_apply(const Guesser *guesser, const Formula *formula, uint64_t *guess,
                              Error *error);

static inline void guesser_learn(Guesser *guesser, RowValue which, uint64_t value)
{
    if (which < ROW_PLACES)
        guesser->origins[which] = value;
}

static inline uint64_t fields_sum(Fields fields, const uint8_t *bytes)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < fields.count; i++)
        sum += binary_load_le(bytes + i * fields.width, fields.width);
    return sum;
}

void formula_write(const Formula *formula, Buffer *out);
/* False if it is damaged. */
MUST_CHECK bool formula_read(Cursor *cursor, Formula *formula);

#endif
