/* Moves: content that is deleted at one path and added at another, within one container. */
#include <string.h>

#include "studio/plan/stages.h"

typedef struct {
    uint64_t size;
    const char *name;
    EntryId entry;
    bool added;
    Digest digest;
} Candidate;

typedef struct {
    const Plan *plan;
    const Containers *containers;
    Work *work;
    bool by_md5; /* the deleted files are known by nothing else, not even by size */
    ARRAY(Candidate) candidates;
} Search;

static int order_contents(const Candidate *left, const Candidate *right)
{
    return left->size != right->size ? ORDER_OF(left->size, right->size)
                                     : digest_order(&left->digest, &right->digest);
}

static int order_candidates(const void *left_item, const void *right_item)
{
    const Candidate *left = left_item, *right = right_item;
    int order = order_contents(left, right);
    if (order == 0)
        order = strcmp(left->name, right->name);
    return order != 0 ? order : ORDER_OF(left->entry, right->entry);
}

/* Sorts the candidates, and keeps those that, as far as is known, are both added and deleted. */
static void keep_matched(Search *search)
{
    Candidate *items = search->candidates.items;
    size_t kept = 0;
    array_sort(&search->candidates, order_candidates);
    for (size_t first = 0, end = 0; first < search->candidates.count; first = end) {
        size_t added = 0;
        for (; end < search->candidates.count && order_contents(&items[first], &items[end]) == 0;
             end++)
            added += items[end].added;
        if (added == 0 || added == end - first)
            continue;
        memmove(items + kept, items + first, (end - first) * sizeof *items);
        kept += end - first;
    }
    search->candidates.count = kept;
}

static bool hash_candidate(void *context, size_t index, unsigned thread, Error *error)
{
    (void)thread;
    const Search *search = context;
    Candidate *candidate = &search->candidates.items[index];
    const Side side = candidate->added ? SIDE_NEW : SIDE_OLD;
    const Tree *tree = search->plan->tree[side];
    const NodeId node = plan_entry(search->plan, candidate->entry)->node[side];
    if (!tree_has_bytes(tree, node))
        return plan_fingerprint(search->plan, candidate->entry, &candidate->digest, search->work,
                                error);
    if (!search->containers && !search->by_md5)
        return tree_digest(tree, node, &candidate->digest, search->work, error);
    Source *content =
        search->containers ? tree_open_member(tree, node, search->containers->side[side]) : NULL;
    const bool ok = (content || tree_open_content(tree, node, &content, error)) &&
                    digest_of_source(search->by_md5 ? DIGEST_MD5 : DIGEST_SHA256, content,
                                     &candidate->digest, search->work, error);
    source_release(content);
    return ok;
}

static bool is_empty(const Search *search, EntryId id, Side side)
{
    const Tree *tree = search->plan->tree[side];
    const NodeId node = plan_entry(search->plan, id)->node[side];
    if (!tree->is_md5_list)
        return tree_node(tree, node)->size == 0;
    const Digest of_nothing = digest_of_bytes(DIGEST_MD5, "", 0);
    return digest_equal(&tree_listed(tree, node)->digest, &of_nothing);
}

static void gather_candidates(Search *search, EntryRange range)
{
    size_t added = 0;
    for (EntryId id = range.first; id < range.end; id++) {
        const Entry *entry = plan_entry(search->plan, id);
        if (entry->kind != NODE_FILE || entry->compared.uncovered ||
            (entry->change != CHANGE_ADD && entry->change != CHANGE_DELETE))
            continue;
        const bool is_add = entry->change == CHANGE_ADD;
        const Side side = is_add ? SIDE_NEW : SIDE_OLD;
        if (is_empty(search, id, side))
            continue;
        const uint64_t size = search->by_md5 ? 0 : plan_node(search->plan, id, side)->size;
        array_push(&search->candidates, (Candidate){.size = size,
                                                    .name = plan_name(search->plan, id),
                                                    .entry = id,
                                                    .added = is_add});
        added += is_add;
    }
    if (added == 0 || added == search->candidates.count)
        search->candidates.count = 0;
}

bool moves_find_twins(Plan *plan, EntryRange range, const Containers *containers, Work *work,
                      Error *error)
{
    Search search = {.plan = plan,
                     .containers = containers,
                     .work = work,
                     .by_md5 = !containers && plan->tree[SIDE_OLD]->is_md5_list};
    gather_candidates(&search, range);
    keep_matched(&search);
    const bool ok =
        work_each_reading(work, search.candidates.count, hash_candidate, &search, error);
    if (ok)
        keep_matched(&search);
    uint32_t group = 0;
    for (size_t i = 0; ok && i < search.candidates.count; i++) {
        const Candidate *candidate = &search.candidates.items[i];
        if (i == 0 || order_contents(candidate - 1, candidate) != 0)
            group = (uint32_t)plan->twins.count;
        array_push(&plan->twins, (Twin){candidate->entry, group});
    }
    array_free(&search.candidates);
    return ok;
}

static void link_partners(Plan *plan, EntryId deleted, EntryId added)
{
    plan_edit(plan, deleted)->partner = added;
    plan_edit(plan, added)->partner = deleted;
}

/* Both lists are in the order of file names. */
static void pair_lists(Plan *plan, const EntryList *deletes, const EntryList *adds, bool by_name)
{
    for (size_t d = 0, a = 0; d < deletes->count && a < adds->count;) {
        const EntryId deleted = deletes->items[d], added = adds->items[a];
        int order = by_name ? strcmp(plan_name(plan, deleted), plan_name(plan, added)) : 0;
        if (plan_entry(plan, deleted)->partner != NO_ENTRY)
            order = -1;
        else if (plan_entry(plan, added)->partner != NO_ENTRY)
            order = 1;
        if (order == 0)
            link_partners(plan, deleted, added);
        d += order <= 0;
        a += order >= 0;
    }
}

size_t moves_group_end(const Plan *plan, size_t twin)
{
    size_t end = twin + 1;
    while (end < plan->twins.count && plan->twins.items[end].group == plan->twins.items[twin].group)
        end++;
    return end;
}

void moves_pair(Plan *plan, size_t from, size_t to)
{
    static const Decision pairable[] = {DECISION_INCLUDE, DECISION_EXCLUDE};
    const Twin *twins = plan->twins.items;
    EntryList deletes = {0}, adds = {0};
    for (size_t first = from, end = from; first < to; first = end) {
        end = moves_group_end(plan, first);
        for (size_t i = first; i < end; i++)
            plan_edit(plan, twins[i].entry)->partner = NO_ENTRY;
        for (size_t d = 0; d < COUNT_OF(pairable); d++) {
            deletes.count = adds.count = 0;
            for (size_t i = first; i < end; i++) {
                const Entry *entry = plan_entry(plan, twins[i].entry);
                EntryList *list = entry->change == CHANGE_ADD ? &adds : &deletes;
                if (entry->decision == pairable[d] && !entry->decided.curated)
                    array_push(list, twins[i].entry);
            }
            pair_lists(plan, &deletes, &adds, true);
            pair_lists(plan, &deletes, &adds, false);
        }
    }
    array_free(&deletes);
    array_free(&adds);
}
