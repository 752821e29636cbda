/* Counters for spelling out a byte, found by context with one cache miss for each half of it. */
#ifndef SHIPDIFF_CORE_DELTA_MODEL_BUCKET_H
#define SHIPDIFF_CORE_DELTA_MODEL_BUCKET_H

#include "core/delta/model_coder.h"

enum {
    BUCKET_MOST_CONTEXTS = 8
};

typedef struct {
    uint32_t check;
    Counter nodes[15]; /* by the bits so far of the half, after a leading 1, minus 1 */
} Bucket;

typedef struct {
    void *memory;
    Bucket *buckets; /* aligned within `memory` */
    unsigned bits;
} BucketTable;

BucketTable bucket_table_new(unsigned bits);
void bucket_table_free(BucketTable *table);

/*
 * Finds a bucket for each context, at the cost of a less used one if it is new. `node` is 1 for a
 * byte's high half, and for its low half the high one after a leading 1.
 */
void bucket_table_find(const BucketTable *table, const uint32_t *contexts, unsigned count,
                       uint32_t node, Bucket **buckets);

#endif
