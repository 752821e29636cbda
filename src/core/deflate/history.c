#include "core/deflate/history.h"

#include "core/base/arithmetic.h"
#include "core/base/memory.h"

enum {
    BEHIND_BYTES = 1 << 16,
    VIEW_BYTES = 3 << 16,
    FIRST_READ_BYTES = 1 << 14, /* wrong settings seldom get further */
    TAIL_BYTES = 8,             /* zeros after the content */
    RING = 1 << 16,
    RANKED_PLACES = 1024,
};

void history_start(History *history, Source *content, unsigned hash_bits)
{
    const uint64_t size = content->size;
    *history = (History){
        .content = content,
        .size = size,
        .view = memory_alloc((size_t)MIN(size, VIEW_BYTES) + TAIL_BYTES),
        .hash_shift = DIVIDE_UP(hash_bits, 3),
        .hash_mask = (1U << hash_bits) - 1,
        .latest = memory_zeroed((size_t)1 << hash_bits, sizeof *history->latest),
        .previous = memory_zeroed((size_t)MIN(size + 1, RING), sizeof *history->previous),
        .ordinals = memory_zeroed((size_t)MIN(size + 1, RING), sizeof *history->ordinals)};
}

void history_free(History *history)
{
    memory_free(history->view);
    memory_free(history->latest);
    memory_free(history->previous);
    memory_free(history->ordinals);
}

bool history_read_on(History *history, Error *error)
{
    const uint64_t start = history->at - MIN(history->at, BEHIND_BYTES);
    const size_t kept = (size_t)(history->view_stop - start);
    const size_t room = history->at == 0 ? FIRST_READ_BYTES : VIEW_BYTES - kept;
    const size_t fresh = (size_t)MIN(history->size - history->view_stop, room);
    memmove(history->view, history_bytes(history, start), kept);
    history->view_start = start;
    if (!source_read(history->content, history->view_stop, history->view + kept, fresh, error))
        return false;
    memset(history->view + kept + fresh, 0, TAIL_BYTES);
    history->view_stop += fresh;
    if (history->view_stop == history->size)
        history->view_stop = UINT64_MAX;
    return true;
}

void history_enter(History *history, uint64_t stop)
{
    const unsigned shift = history->hash_shift, mask = history->hash_mask;
    uint32_t *latest = history->latest;
    uint16_t *previous = history->previous, *ordinals = history->ordinals;
    uint64_t offset = MAX(history->entered, history->at - MIN(history->at, HISTORY_REACH));
    const uint8_t *bytes = history_bytes(history, offset);
    if (offset >= stop)
        return;
    for (unsigned hash = (unsigned)bytes[0] << shift ^ bytes[1]; offset < stop; offset++, bytes++) {
        hash = (hash << shift ^ bytes[2]) & mask;
        /* Numbered so that an empty bucket is out of reach. */
        const uint32_t number = (uint32_t)offset + HISTORY_REACH;
        const uint32_t distance = MIN(number - latest[hash] - 1, HISTORY_REACH - 1) + 1;
        previous[offset % RING] = (uint16_t)(offset - distance);
        ordinals[offset % RING] =
            (uint16_t)(ordinals[(offset - (distance & (HISTORY_REACH - 1))) % RING] + 1);
        latest[hash] = number;
    }
    history->entered = stop;
}

/*
 * Counts the places in the chain that have `length` bytes in common with `at`, until it comes to
 * the one with `*rank` or at `*distance`, and sets both.
 */
static bool find_ranked(const History *history, uint32_t length, uint32_t *rank, uint32_t *distance)
{
    const uint8_t *here = history_bytes(history, history->at);
    uint16_t place = (uint16_t)history->at;
    for (uint32_t step = 0, count = 0; step < RANKED_PLACES; step++) {
        place = history->previous[place];
        const uint32_t back = (uint16_t)(history->at - place);
        if (back >= HISTORY_REACH)
            break;
        const uint8_t *there = here - back;
        if (there[length - 1] != here[length - 1] || memcmp(there, here, length) != 0)
            continue;
        if (++count == *rank || back == *distance) {
            *rank = count;
            *distance = back;
            return true;
        }
    }
    return false;
}

uint32_t history_code_distance(History *history, Corrections *corrections, uint32_t length,
                               uint32_t distance)
{
    uint32_t rank = 0;
    history_enter(history, history->at + 1);
    const bool is_ranked = corrections->out && find_ranked(history, length, &rank, &distance);
    rank = corrections_number(corrections, ASK_DISTANCE, rank);
    if (rank == 0) {
        distance = corrections_number(corrections, ASK_TOKEN, distance - 1) + 1;
        return distance <= MIN(history->at, HISTORY_REACH) ? distance : 0;
    }
    if (is_ranked)
        return distance;
    distance = 0;
    return find_ranked(history, length, &rank, &distance) ? distance : 0;
}
