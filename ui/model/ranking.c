#include "ui/model/ranking.h"

#include <limits.h>
#include <string.h>

/* Past this many lines that have left, ranking the rest afresh is quicker. */
enum {
    MOST_DROPS = 16
};

/* A line, with all the lines beneath it. */
typedef struct {
    uint64_t cost;
    uint32_t first, end;
} Branch;

void ranking_weigh(Ranking *ranking, const Plan *plan)
{
    ranking->costs.count = 0;
    array_reserve(&ranking->costs, plan->entries.count);
    ranking->costs.count = plan->entries.count;
    for (EntryId entry = ROOT_ENTRY; entry < plan->entries.count; entry++) {
        const Entry *found = plan_entry(plan, entry);
        plan_read_ahead(plan, entry);
        const bool may_cost = found->decided.listed || found->child_count > 0;
        ranking->costs.items[entry] = may_cost ? plan_tally(plan, entry).cost : 0;
    }
}

/* Dearest first, and ties as they were. It goes a byte at a time, as comparing is too slow for a
 * key. */
static void sort_branches(Branch *branches, size_t count)
{
    uint64_t differing = 0;
    for (size_t i = 1; i < count; i++)
        differing |= branches[i].cost ^ branches[0].cost;
    Branch *sorted = memory_zeroed(count, sizeof *sorted);
    for (unsigned shift = 0; differing != 0; shift += CHAR_BIT, differing >>= CHAR_BIT) {
        uint32_t starts[UINT8_MAX + 2] = {0};
        for (size_t i = 0; i < count; i++)
            starts[(uint8_t)(~branches[i].cost >> shift) + 1]++;
        for (size_t byte = 1; byte <= UINT8_MAX; byte++)
            starts[byte] += starts[byte - 1];
        for (size_t i = 0; i < count; i++)
            sorted[starts[(uint8_t)(~branches[i].cost >> shift)]++] = branches[i];
        memcpy(branches, sorted, count * sizeof *sorted);
    }
    free(sorted);
}

static void rank_span(Ranking *ranking, const Plan *plan, const EntryList *lines, uint32_t first,
                      uint32_t end)
{
    ARRAY(Branch) branches = {0};
    for (uint32_t next = first; first < end; first = next) {
        const EntryId top = lines->items[first];
        const bool may_lead =
            plan_entry(plan, top)->child_count > 0 || plan_counterpart(plan, top).is_open;
        next++;
        while (may_lead && next < end && walk_line_is_within(plan, lines->items[next], top))
            next++;
        const uint64_t cost = top < ranking->costs.count ? ranking->costs.items[top] : 0;
        array_push(&branches, (Branch){.cost = cost, .first = first, .end = next});
    }
    sort_branches(branches.items, branches.count);
    for (size_t i = 0; i < branches.count; i++) {
        const Branch *branch = &branches.items[i];
        ranking->row_of.items[branch->first] = (uint32_t)ranking->line_at.count;
        array_push(&ranking->line_at, branch->first);
        if (branch->first + 1 < branch->end)
            rank_span(ranking, plan, lines, branch->first + 1, branch->end);
    }
    array_free(&branches);
}

void ranking_sort(Ranking *ranking, const Plan *plan, const EntryList *lines)
{
    ranking->line_at.count = ranking->row_of.count = 0;
    array_reserve(&ranking->row_of, lines->count + 1);
    ranking->row_of.count = lines->count;
    rank_span(ranking, plan, lines, 0, (uint32_t)lines->count);
}

static void drop_place(uint32_t *places, size_t count, uint32_t index)
{
    const uint32_t gone = places[index];
    memmove(places + index, places + index + 1, (count - index - 1) * sizeof *places);
    for (size_t i = 0; i + 1 < count; i++)
        places[i] -= places[i] > gone;
}

static void drop_line(Ranking *ranking, uint32_t line)
{
    drop_place(ranking->line_at.items, ranking->line_at.count--, ranking->row_of.items[line]);
    drop_place(ranking->row_of.items, ranking->row_of.count--, line);
}

void ranking_follow(Ranking *ranking, const Plan *plan, const EntryList *before,
                    const EntryList *after)
{
    uint32_t found = 0;
    for (size_t i = 0; i < before->count && i - found <= MOST_DROPS; i++) {
        if (found < after->count && after->items[found] == before->items[i])
            found++;
        else
            drop_line(ranking, found);
    }
    if (found < after->count || ranking->line_at.count > found)
        ranking_sort(ranking, plan, after);
}

void ranking_free(Ranking *ranking)
{
    array_free(&ranking->costs);
    array_free(&ranking->line_at);
    array_free(&ranking->row_of);
}
