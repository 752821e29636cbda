/* The content around the place that a prediction has reached, and zlib's index of it. */
#ifndef SHIPDIFF_CORE_DEFLATE_HISTORY_H
#define SHIPDIFF_CORE_DEFLATE_HISTORY_H

#include "core/deflate/corrections.h"
#include "core/io/source.h"

enum {
    HISTORY_REACH = 1 << 15, /* the farthest that a match can be */
    HISTORY_AHEAD = 1 << 12,
};

typedef struct {
    Source *content; /* borrowed, and read forwards */
    uint64_t size;
    uint64_t at; /* where the next token starts; it moves by less than 64 KiB at a time */
    uint8_t *view;
    uint64_t view_start, view_stop;

    /* Places in chains, by a hash of their first three bytes. */
    uint64_t entered; /* the next place to enter */
    unsigned hash_shift, hash_mask;
    uint32_t *latest;
    uint16_t *previous; /* low bits of offsets; HISTORY_REACH back where a chain ends */
    uint16_t *ordinals; /* each one more than that of the previous place in its chain */
} History;

void history_start(History *history, Source *content, unsigned hash_bits);
void history_free(History *history);

MUST_CHECK bool history_read_on(History *history, Error *error);

/* Brings into view 64 KiB before `at`, and HISTORY_AHEAD after it. */
static inline MUST_CHECK bool history_look(History *history, Error *error)
{
    return history->at + HISTORY_AHEAD <= history->view_stop || history_read_on(history, error);
}

static inline const uint8_t *history_bytes(const History *history, uint64_t offset)
{
    return history->view + (offset - history->view_start);
}

/* Enters the places before `stop`, which is in view. */
void history_enter(History *history, uint64_t stop);

/* Codes the distance of a match at `at`, by its rank in the chain. 0 if it is impossible. */
uint32_t history_code_distance(History *history, Corrections *corrections, uint32_t length,
                               uint32_t distance);

#endif
