#include "studio/audit/references.h"

#include "studio/audit/reference_kinds.h"

static int order_references(const void *left_item, const void *right_item)
{
    const BrokenReference *left = left_item, *right = right_item;
    return left->user != right->user ? ORDER_OF(left->user, right->user)
                                     : ORDER_OF(left->needed, right->needed);
}

/* What the player owns is not held back: nobody knows what an install has there. */
static void keep_each_once(const Plan *plan, BrokenReferences *broken)
{
    size_t kept = 0;
    array_sort(broken, order_references);
    for (size_t i = 0; i < broken->count; i++) {
        const BrokenReference *reference = &broken->items[i];
        const EntryId held = reference_held_end(plan, reference);
        if (plan_entry(plan, held)->decision != DECISION_KEEP &&
            plan_target_side(plan, held) == SIDE_OLD &&
            (kept == 0 || order_references(&broken->items[kept - 1], reference) != 0))
            broken->items[kept++] = *reference;
    }
    broken->count = kept;
}

bool references_find_broken(const Plan *plan, BrokenReferences *broken, Work *work, Error *error)
{
    if (plan->finished || plan_tally(plan, ROOT_ENTRY).held == 0)
        return true;
    const bool ok = references_search_bundles(plan, broken, work, error) &&
                    references_search_libraries(plan, broken, work, error) &&
                    references_search_godot(plan, broken, work, error);
    keep_each_once(plan, broken);
    return ok;
}

bool references_contain(const BrokenReferences *broken, const BrokenReference *reference)
{
    return broken->count > 0 &&
           bsearch(reference, broken->items, broken->count, sizeof *reference, order_references);
}

EntryId reference_held_end(const Plan *plan, const BrokenReference *reference)
{
    return plan_target_side(plan, reference->needed) == SIDE_OLD ? reference->needed
                                                                 : reference->user;
}

char *reference_describe(const Plan *plan, const BrokenReference *reference)
{
    const Change change = plan_entry(plan, reference->needed)->change;
    char *path = plan_path_text(plan, reference->needed), *text = NULL;
    if (change == CHANGE_ADD)
        text = string_format("needs %s, which is held back", path);
    else if (change == CHANGE_DELETE)
        text = string_format("is held back, and needs %s, which the patch deletes", path);
    else if (reference_held_end(plan, reference) == reference->needed)
        text = string_format("needs an object that only the held version of %s has", path);
    else
        text =
            string_format("is held back, and needs an object that the patch takes out of %s", path);
    free(path);
    return text;
}
