#include "studio/explain/since.h"

#include "studio/pair/pairs.h"

enum {
    DIFFERS = 1 << 0,
    DIFFERS_BENEATH = 1 << 1
};

bool since_compare(const char *candidate, const Plan *whole, Since **since, Work *work,
                   Error *error)
{
    const Tree *new = whole->tree[SIDE_NEW];
    Since *made = memory_zeroed(1, sizeof *made);
    if (!plan_compare(candidate, new->path, new->reading, &made->plan, work, error)) {
        since_free(made);
        return error->kind != ERROR_CANCELLED && error_prefix(error, "--since");
    }
    Error told; /* by the whole's explainer, which reads the same file */
    const bool has_user_viewers = explainer_open(&made->explainer, made->plan, &told);
    (void)has_user_viewers;
    *since = made;
    return true;
}

void since_free(Since *since)
{
    if (!since)
        return;
    explainer_close(&since->explainer);
    plan_free(since->plan);
    array_free(&since->marks);
    array_free(&since->gone);
    free(since);
}

const char *since_label(const Since *since)
{
    return tree_label(since->plan->tree[SIDE_OLD]);
}

/* Of a file and a link with one name, it is the one that NEW has, or lacks, likewise. */
static EntryId same_child(const Plan *from, EntryId entry, const Plan *to, EntryId parent)
{
    const EntryId first = plan_child(to, parent, plan_name(from, entry),
                                     plan_entry(from, entry)->kind == NODE_FOLDER);
    if (first == NO_ENTRY)
        return NO_ENTRY;
    const bool is_in_new = plan_node(from, entry, SIDE_NEW) != NULL;
    if (is_in_new == (plan_node(to, first, SIDE_NEW) != NULL))
        return first;
    return is_in_new ? plan_namesake(to, first) : NO_ENTRY;
}

static EntryId same_entry(const Plan *from, EntryId entry, const Plan *to)
{
    if (entry == ROOT_ENTRY)
        return ROOT_ENTRY;
    const EntryId parent = same_entry(from, plan_entry(from, entry)->parent, to);
    return parent == NO_ENTRY ? NO_ENTRY : same_child(from, entry, to, parent);
}

static bool has_mark(const Since *since, EntryId entry, unsigned mark)
{
    return entry < since->marks.count && (since->marks.items[entry] & mark);
}

static void mark(Since *since, const Plan *whole, EntryId entry)
{
    while (since->marks.count < whole->entries.count)
        array_push(&since->marks, 0);
    since->marks.items[entry] |= DIFFERS;
    while ((entry = plan_entry(whole, entry)->parent) != NO_ENTRY &&
           !has_mark(since, entry, DIFFERS_BENEATH))
        since->marks.items[entry] |= DIFFERS_BENEATH;
}

/* Where the candidate has no members to compare, every line in the package may be news. */
static void mark_lines_beneath(Since *since, const Plan *whole, EntryId top)
{
    const Entry *found = plan_entry(whole, top);
    for (EntryId child = found->first_child; child < found->first_child + found->child_count;
         child++) {
        if (plan_entry(whole, child)->decided.listed)
            mark(since, whole, child);
        mark_lines_beneath(since, whole, child);
    }
}

static void mark_change(Since *since, const Plan *whole, EntryId entry, EntryId same)
{
    const Entry *found = plan_entry(since->plan, entry);
    if (same != NO_ENTRY) {
        mark(since, whole, same);
        if (!found->opened.both_open && found->change != CHANGE_MODE)
            mark_lines_beneath(since, whole, same);
    } else if (found->change == CHANGE_DELETE &&
               change_end(since->plan, entry, SIDE_NEW) == NO_ENTRY) {
        array_push(&since->gone, entry);
    }
}

/* `same` is the whole's entry for `top`, or NO_ENTRY. */
static bool mark_beneath(Since *since, Plan *whole, EntryId top, EntryId same, Work *work,
                         Error *error)
{
    const Entry *found = plan_entry(since->plan, top);
    if (found->kind != NODE_FOLDER && (!found->opened.both_open || found->opened.repacked))
        return true;
    if (found->kind == NODE_FILE && same != NO_ENTRY &&
        plan_entry(whole, same)->package != PACKAGE_OPEN &&
        plan_entry(whole, same)->package != PACKAGE_NO &&
        !plan_open_package(whole, same, work, error))
        return false;
    for (EntryId child = found->first_child; child < found->first_child + found->child_count;
         child++) {
        const Entry *item = plan_entry(since->plan, child);
        if (item->change == CHANGE_NONE && item->child_count == 0)
            continue;
        const EntryId twin =
            same == NO_ENTRY ? NO_ENTRY : same_child(since->plan, child, whole, same);
        if (item->change != CHANGE_NONE)
            mark_change(since, whole, child, twin);
        if (!mark_beneath(since, whole, child, twin, work, error))
            return false;
    }
    return true;
}

static bool open_pairs(Plan *plan, Work *work, Error *error)
{
    EntryList adds = {0};
    for (EntryId entry = ROOT_ENTRY; entry < plan->counterparts.count; entry++)
        if (plan_entry(plan, entry)->change == CHANGE_ADD && pair_is_unopened(plan, entry))
            array_push(&adds, entry);
    const bool ok = adds.count == 0 || pairs_open(plan, &adds, work, error);
    array_free(&adds);
    return ok;
}

bool since_mark(Since *since, Plan *whole, Work *work, Error *error)
{
    return pairs_find(since->plan, work, error) && open_pairs(since->plan, work, error) &&
           mark_beneath(since, whole, ROOT_ENTRY, ROOT_ENTRY, work, error);
}

bool since_differs(const Since *since, EntryId entry)
{
    return has_mark(since, entry, DIFFERS);
}

bool since_differs_beneath(const Since *since, EntryId entry)
{
    return has_mark(since, entry, DIFFERS_BENEATH);
}

bool since_is_undone(const Since *since, const Plan *whole, EntryId entry)
{
    const Entry *found = plan_entry(whole, entry);
    return since_differs(since, entry) && found->change == CHANGE_NONE && !found->decided.listed;
}

EntryId since_entry(const Since *since, const Plan *whole, EntryId entry)
{
    return since_differs(since, entry) ? same_entry(whole, entry, since->plan) : NO_ENTRY;
}

EntryId since_decided_entry(const Since *since, const Plan *whole, EntryId entry)
{
    const EntryId same = same_entry(since->plan, entry, whole);
    if (same == NO_ENTRY)
        return NO_ENTRY;
    const Entry *found = plan_entry(whole, same);
    return found->decided.listed || found->change != CHANGE_NONE ? same : NO_ENTRY;
}
