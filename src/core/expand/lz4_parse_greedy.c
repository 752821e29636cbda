#include "core/expand/lz4_parsers.h"

#include "core/delta/bytes.h"

enum {
    SMALL_BLOCK_BYTES = LZ4_FARTHEST + LZ4_FINAL_UNMATCHED,
    SMALL_BLOCK_BITS = 13,
    LARGE_BLOCK_BITS = 12,
    STRIDE_PATIENCE = 64, /* misses before the stride lengthens */
};

typedef struct {
    const uint8_t *bytes;
    int32_t last_start;
    unsigned bits;
    bool hashes_five;
    int32_t *latest;
} Table;

/* Enters a position. Returns the distance of the one that it replaces if that matches, or 0. */
static inline int32_t enter(const Table *table, int32_t at)
{
    const uint8_t *here = table->bytes + at;
    const uint64_t hash =
        table->hashes_five
            ? (bytes_load64(here) << 24) * UINT64_C(889523592379) >> (64 - table->bits)
            : lz4_hash(bytes_load32(here), table->bits);
    const int32_t distance = at - table->latest[hash];
    table->latest[hash] = at;
    return distance <= LZ4_FARTHEST && bytes_load32(here - distance) == bytes_load32(here)
               ? distance
               : 0;
}

/* The first four bytes of the next match after `at`, or none. */
static Lz4Match scan(const Table *table, int32_t at)
{
    at++;
    for (int32_t misses = 0, stride = 1; at + stride <= table->last_start + 1; misses++) {
        const int32_t distance = enter(table, at);
        if (distance)
            return (Lz4Match){at, LZ4_SHORTEST, distance};
        at += stride;
        stride = 1 + misses / STRIDE_PATIENCE;
    }
    return (Lz4Match){0};
}

void lz4_parse_greedy(const Buffer *plain, Lz4Matches *matches)
{
    const int32_t size = (int32_t)plain->size;
    const bool is_small = size < SMALL_BLOCK_BYTES;
    Table table = {.bytes = plain->bytes,
                   .last_start = size - LZ4_FINAL_UNMATCHED,
                   .bits = is_small ? SMALL_BLOCK_BITS : LARGE_BLOCK_BITS,
                   .hashes_five = !is_small};
    table.latest = memory_zeroed((size_t)1 << table.bits, sizeof *table.latest);
    int32_t at = 0;
    for (Lz4Match match = scan(&table, at); match.length > 0;) {
        const uint8_t *here = table.bytes + match.start;
        while (match.start > at && match.start > match.distance &&
               here[-1] == here[-1 - match.distance]) {
            match.start--;
            here--;
        }
        match.length = (int32_t)bytes_common_prefix(
            here, here - match.distance, (size_t)(size - LZ4_FINAL_LITERALS - match.start));
        array_push(matches, match);
        at = lz4_match_end(match);
        if (at > table.last_start)
            break;
        enter(&table, at - 2);
        const int32_t distance = enter(&table, at);
        match = distance ? (Lz4Match){at, LZ4_SHORTEST, distance} : scan(&table, at);
    }
    memory_free(table.latest);
}
