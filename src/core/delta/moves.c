#include "core/delta/moves.h"

static int order_moves(const void *left_item, const void *right_item)
{
    const Move *left = left_item, *right = right_item;
    if (left->start != right->start)
        return ORDER_OF(left->start, right->start);
    if (left->size != right->size)
        return ORDER_OF(right->size, left->size);
    return ORDER_OF(left->shift, right->shift);
}

Moves moves_of_matches(const Matches *matches, uint32_t shortest)
{
    Moves moves = {0};
    for (size_t i = 0; i < matches->count; i++) {
        const Match *match = &matches->items[i];
        if (match->size >= shortest)
            array_push(&moves, (Move){.start = match->base,
                                      .size = match->size,
                                      .shift = match->target - (uint32_t)match->base});
    }
    array_sort(&moves, order_moves);
    size_t kept = 0;
    uint64_t end = 0;
    for (size_t i = 0; i < moves.count; i++) {
        const Move move = moves.items[i];
        if (move.start + move.size > end) {
            end = move.start + move.size;
            moves.items[kept++] = move;
        }
    }
    moves.count = kept;
    return moves;
}
