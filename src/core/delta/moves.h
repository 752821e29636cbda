/* Where a segment's matches took each stretch of the base. Both levels predict addresses by it. */
#ifndef SHIPDIFF_CORE_DELTA_MOVES_H
#define SHIPDIFF_CORE_DELTA_MOVES_H

#include "core/delta/segment.h"

typedef struct {
    uint64_t start; /* in the base */
    uint32_t size;
    uint32_t shift; /* its place in the segment less `start`, modulo 2^32 */
} Move;

typedef ARRAY(Move) Moves; /* by start; none lies within another */

/* Leaves out the matches below `shortest` bytes, which say little about where things went. */
Moves moves_of_matches(const Matches *matches, uint32_t shortest);

/* The last move that starts at or before `offset`, or NULL. */
static inline const Move *moves_find(const Moves *moves, uint64_t offset)
{
    const Move *move = moves->items;
    if (moves->count == 0 || offset < move->start)
        return NULL;
    for (size_t count = moves->count; count > 1; count -= count / 2)
        move += move[count / 2].start <= offset ? count / 2 : 0;
    return move;
}

#endif
