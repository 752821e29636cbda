#include "core/delta/model_bucket.h"

#include "core/base/memory.h"

BucketTable bucket_table_new(unsigned bits)
{
    uint8_t *memory = memory_zeroed(((size_t)1 << bits) + 2, sizeof(Bucket));
    void *aligned = memory + -(uintptr_t)memory % (2 * sizeof(Bucket));
    return (BucketTable){.memory = memory, .buckets = aligned, .bits = bits};
}

void bucket_table_free(BucketTable *table)
{
    memory_free(table->memory);
}

static Bucket *find(const BucketTable *table, uint32_t hash)
{
    const size_t index = hash >> (32 - table->bits);
    Bucket *bucket = &table->buckets[index], *other = &table->buckets[index ^ 1];
    if (bucket->check == hash)
        return bucket;
    if (other->check == hash)
        return other;
    if ((other->nodes[0] & COUNTER_MOST) < (bucket->nodes[0] & COUNTER_MOST))
        bucket = other;
    *bucket = (Bucket){.check = hash};
    return bucket;
}

void bucket_table_find(const BucketTable *table, const uint32_t *contexts, unsigned count,
                       uint32_t node, Bucket **buckets)
{
    uint32_t hashes[BUCKET_MOST_CONTEXTS];
    for (uint32_t i = 0; i < count; i++) {
        hashes[i] = hash_pair((node * BUCKET_MOST_CONTEXTS + i) * HASH_SPREAD, contexts[i]);
        const size_t index = hashes[i] >> (32 - table->bits);
        __builtin_prefetch(&table->buckets[index]);
        __builtin_prefetch(&table->buckets[index ^ 1]);
    }
    for (unsigned i = 0; i < count; i++)
        buckets[i] = find(table, hashes[i]);
}
