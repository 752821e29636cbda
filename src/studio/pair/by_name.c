/* Pairs whose names differ only in a version or a hash, where no other name is like them. */
#include <string.h>

#include "studio/pair/candidates.h"

typedef struct {
    uint64_t loose;
    uint32_t candidate;
    bool is_one_of_series;
} Named;

typedef ARRAY(Named) NamedList;

NameShape pairing_shape_of(const Plan *plan, EntryId entry)
{
    char *path = plan_inner_path_text(plan, entry);
    const NameShape shape = name_shape_of(path);
    free(path);
    return shape;
}

static int order_named(const void *left, const void *right)
{
    return ORDER_OF(((const Named *)left)->loose, ((const Named *)right)->loose);
}

static int order_entries(const void *left, const void *right)
{
    return ORDER_OF(*(const EntryId *)left, *(const EntryId *)right);
}

static bool are_one_name(const Candidate *one, const Candidate *other)
{
    return one->side != other->side && one->shape.strict == other->shape.strict &&
           one->shape.has_stem;
}

/* Keeps the shapes that just one delete and one add have, each as two neighbours. */
static void keep_couples(const Pairing *pairing, NamedList *names)
{
    const Candidate *candidates = pairing->candidates.items;
    Named *items = names->items;
    size_t kept = 0;
    array_sort(names, order_named);
    for (size_t first = 0, end = 0; first < names->count; first = end) {
        while (end < names->count && items[end].loose == items[first].loose)
            end++;
        if (end - first == 2 && are_one_name(&candidates[items[first].candidate],
                                             &candidates[items[first + 1].candidate])) {
            items[kept++] = items[first];
            items[kept++] = items[first + 1];
        }
    }
    names->count = kept;
}

static bool mark_series_in(const Plan *plan, EntryId folder, NamedList *couples, Work *work,
                           Error *error)
{
    const Entry *parent = plan_entry(plan, folder);
    for (EntryId id = parent->first_child; id < parent->first_child + parent->child_count; id++) {
        if (plan_entry(plan, id)->kind != NODE_FILE || !plan_node(plan, id, SIDE_OLD) ||
            !plan_node(plan, id, SIDE_NEW))
            continue;
        const Named key = {.loose = pairing_shape_of(plan, id).loose};
        Named *found = bsearch(&key, couples->items, couples->count, sizeof key, order_named);
        if (found)
            found->is_one_of_series = true;
        if (!work_advance(work, 0, 0, error))
            return false;
    }
    return true;
}

/* Where a file of the same shape stays, the part that varies tells files apart, not versions. */
static bool mark_series(const Pairing *pairing, const Plan *plan, NamedList *couples, Work *work,
                        Error *error)
{
    EntryList folders = {0};
    for (size_t i = 0; i < couples->count; i++) {
        const EntryId entry = pairing->candidates.items[couples->items[i].candidate].entry;
        array_push(&folders, plan_entry(plan, entry)->parent);
    }
    array_sort(&folders, order_entries);
    bool ok = true;
    for (size_t i = 0; ok && i < folders.count; i++)
        if (i == 0 || folders.items[i] != folders.items[i - 1])
            ok = mark_series_in(plan, folders.items[i], couples, work, error);
    array_free(&folders);
    return ok;
}

bool pairing_match_names(Pairing *pairing, const Plan *plan, Work *work, Error *error)
{
    Candidate *candidates = pairing->candidates.items;
    NamedList names = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < pairing->candidates.count; i++) {
        candidates[i].shape = pairing_shape_of(plan, candidates[i].entry);
        if (candidates[i].shape.is_variable)
            array_push(&names, (Named){.loose = candidates[i].shape.loose, .candidate = i});
        ok = work_advance(work, 0, 0, error);
    }
    if (ok)
        keep_couples(pairing, &names);
    ok = ok && mark_series(pairing, plan, &names, work, error);
    for (size_t i = 0; ok && i < names.count; i += 2) {
        const Named *one = &names.items[i], *other = one + 1;
        if (one->is_one_of_series || other->is_one_of_series)
            continue;
        candidates[one->candidate].match = other->candidate;
        candidates[other->candidate].match = one->candidate;
    }
    array_free(&names);
    return ok;
}
