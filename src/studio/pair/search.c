/* Finding the pairs of a whole plan, container by container. */
#include "core/base/arithmetic.h"
#include "studio/pair/candidates.h"

#define QUICK_BYTES MIB(8)

enum {
    QUICK_ENTRIES = 50000,
    QUICK_CANDIDATES = 1000
};

struct PairSearch {
    const Plan *plan;
    bool is_gathered;
    ARRAY(Pairing) pairings;
};

PairSearch *pair_search_new(const Plan *plan)
{
    PairSearch *search = memory_zeroed(1, sizeof *search);
    search->plan = plan;
    return search;
}

static bool may_pair(const Plan *plan, EntryId id)
{
    const Entry *entry = plan_entry(plan, id);
    if (entry->kind != NODE_FILE || entry->partner != NO_ENTRY || entry->compared.uncovered ||
        (entry->change != CHANGE_ADD && entry->change != CHANGE_DELETE))
        return false;
    return !entry->compared.member || plan_entry(plan, plan_container(plan, id))->opened.both_open;
}

/* The entries of one container stand together. A twin is left to be a move. */
static void gather(PairSearch *search)
{
    const Plan *plan = search->plan;
    if (search->is_gathered)
        return;
    bool *is_twin = memory_zeroed(plan->entries.count, sizeof *is_twin);
    for (size_t i = 0; i < plan->twins.count; i++)
        is_twin[plan->twins.items[i].entry] = true;
    EntryId container = ROOT_ENTRY;
    for (EntryId id = ROOT_ENTRY; id < plan->entries.count; id++) {
        if (is_twin[id] || !may_pair(plan, id))
            continue;
        if (plan_container(plan, id) != container)
            array_push(&search->pairings, (Pairing){0});
        container = plan_container(plan, id);
        pairing_add(&search->pairings.items[search->pairings.count - 1], plan, id);
    }
    free(is_twin);
    search->is_gathered = true;
}

static bool run_until(PairSearch *search, PairingStage until, Work *work, Error *error)
{
    gather(search);
    for (size_t i = 0; i < search->pairings.count; i++)
        if (!pairing_run(&search->pairings.items[i], search->plan, until, work, error))
            return false;
    return true;
}

/* To reach a member, or a file of a patch, may take decoding all that it lies in. */
static uint64_t estimate_reading(const Plan *plan, const Pairing *pairing)
{
    EntryId outer = pairing->candidates.items[0].entry;
    uint64_t bytes = pairing->reads ? plan->patch_bytes : 0;
    while (plan_entry(plan, outer)->compared.member)
        outer = plan_container(plan, outer);
    if (outer != pairing->candidates.items[0].entry)
        bytes += plan_node(plan, outer, SIDE_NEW)->size;
    for (size_t i = 0; pairing->reads && i < pairing->candidates.count; i++) {
        const Candidate *candidate = &pairing->candidates.items[i];
        if (candidate->match == NO_CANDIDATE)
            bytes += plan_node(plan, candidate->entry, candidate->side)->size;
    }
    return bytes;
}

bool pair_search_is_quick(PairSearch *search)
{
    if (search->plan->entries.count > QUICK_ENTRIES)
        return false;
    gather(search);
    size_t candidates = 0;
    for (size_t i = 0; i < search->pairings.count; i++)
        candidates += search->pairings.items[i].candidates.count;
    Error error;
    if (candidates > QUICK_CANDIDATES || !run_until(search, STAGE_CONTENTS, NULL, &error))
        return false;
    uint64_t bytes = 0;
    for (size_t i = 0; i < search->pairings.count; i++)
        bytes += estimate_reading(search->plan, &search->pairings.items[i]);
    return bytes <= QUICK_BYTES;
}

bool pair_search_run(PairSearch *search, Work *work, Error *error)
{
    return run_until(search, STAGE_DONE, work, error);
}

bool pair_search_has_pairs(const PairSearch *search)
{
    for (size_t i = 0; i < search->pairings.count; i++)
        for (size_t j = 0; j < search->pairings.items[i].candidates.count; j++)
            if (search->pairings.items[i].candidates.items[j].match != NO_CANDIDATE)
                return true;
    return false;
}

void pair_search_apply(const PairSearch *search, Plan *plan)
{
    for (size_t i = 0; i < search->pairings.count; i++)
        pairing_apply(&search->pairings.items[i], plan);
}

void pair_search_free(PairSearch *search)
{
    if (!search)
        return;
    for (size_t i = 0; i < search->pairings.count; i++)
        pairing_free(&search->pairings.items[i]);
    array_free(&search->pairings);
    free(search);
}

bool pairs_find(Plan *plan, Work *work, Error *error)
{
    PairSearch *search = pair_search_new(plan);
    const bool ok = pair_search_run(search, work, error);
    if (ok)
        pair_search_apply(search, plan);
    pair_search_free(search);
    return ok;
}

bool pairs_find_for_files(const Plan *plan, EntryId *deleted, Work *work, Error *error)
{
    PairSearch *search = pair_search_new(plan);
    gather(search);
    for (size_t i = 0; i < plan->entries.count; i++)
        deleted[i] = NO_ENTRY;
    bool ok = true;
    for (size_t i = 0; ok && i < search->pairings.count; i++) {
        Pairing *pairing = &search->pairings.items[i];
        if (plan_entry(plan, pairing->candidates.items[0].entry)->compared.member)
            continue;
        ok = pairing_run(pairing, plan, STAGE_DONE, work, error);
        const Candidate *candidates = pairing->candidates.items;
        for (size_t j = 0; ok && j < pairing->candidates.count; j++)
            if (candidates[j].side == SIDE_NEW && candidates[j].match != NO_CANDIDATE)
                deleted[candidates[j].entry] = candidates[candidates[j].match].entry;
    }
    pair_search_free(search);
    return ok;
}
