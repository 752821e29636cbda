#include "studio/show/compact_costs.h"

#include "core/base/arithmetic.h"

/* The stated costs are rounded down, and what that leaves over is shared evenly. */
static void share_as_stated(const Compact *compact, const ActionIds *outputs, uint64_t size,
                            MeasuredCost *costs)
{
    uint64_t left = size;
    for (size_t i = 0; i < outputs->count; i++) {
        const uint32_t action = outputs->items[i];
        const uint64_t stated =
            MIN(left, (uint64_t)compact->origins[action].cost * COMPACT_COST_UNIT);
        costs[action].bytes += stated;
        left -= stated;
    }
    for (size_t i = 0; i < outputs->count; i++)
        costs[outputs->items[i]].bytes += left / outputs->count;
}

/* Format 1 states no costs, so any of a delta's outputs may account for all of it. */
static void share_in_doubt(const ActionIds *outputs, uint64_t size, MeasuredCost *costs)
{
    for (size_t i = 0; i < outputs->count; i++) {
        MeasuredCost *cost = &costs[outputs->items[i]];
        const uint64_t share = size / outputs->count;
        cost->bytes += share;
        cost->may_save = outputs->count > 1 ? share : 0;
        cost->may_add = size - share;
    }
}

MeasuredCost *compact_costs(const Script *script, const Compact *compact, uint64_t size)
{
    const size_t count = script->actions.count;
    MeasuredCost *costs = memory_zeroed(count, sizeof *costs);
    for (Provenance delta = FROM_MAIN_DELTA; delta <= FROM_BASELESS_DELTA; delta++) {
        ActionIds outputs = compact_delta_outputs(script, compact, delta);
        const uint64_t stored = compact->deltas[delta].stored_size;
        if (compact->format == COMPACT_FORMAT_1)
            share_in_doubt(&outputs, stored, costs);
        else
            share_as_stated(compact, &outputs, stored, costs);
        size -= MIN(stored, size);
        array_free(&outputs);
    }
    for (size_t i = 0; i < count; i++)
        costs[i].bytes += MAX(size / count, 1);
    return costs;
}
