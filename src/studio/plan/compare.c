/* From two paths to a plan. */
#include "studio/plan/stages.h"

static bool open_changed_packages(Plan *plan, EntryRange range, Work *work, Error *error)
{
    work_begin(work, "opening packages", 0, 0);
    for (EntryId entry = range.first; entry < range.end; entry++)
        if (plan_entry(plan, entry)->package == PACKAGE_CLOSED &&
            !members_open(plan, entry, work, error))
            return false;
    return true;
}

static bool check_comparable(const Tree *old, const Tree *new, Error *error)
{
    if (new->is_md5_list && !old->is_md5_list)
        return error_set(error, "%s: an MD5 list can only be OLD, or be compared with another one",
                         new->path);
    if (old->is_md5_list && !new->is_md5_list && tree_is_listed(new))
        return error_set(error, "%s: a snapshot has no MD5s to compare with those in %s", new->path,
                         old->path);
    return true;
}

static bool compare_sides(Plan *plan, Work *work, Error *error)
{
    static const Rules no_rules;
    if (!check_comparable(plan->tree[SIDE_OLD], plan->tree[SIDE_NEW], error))
        return false;
    const EntryRange range = merge_trees(plan);
    uncovered_mark(plan, range);
    if (!files_compare(plan, range, work, error))
        return false;
    ownership_mark(plan);
    if (!open_changed_packages(plan, range, work, error))
        return false;
    work_begin(work, "looking for moves", 0, 0);
    return moves_find_twins(plan, range, NULL, work, error) && repeats_mark(plan, work, error) &&
           plan_decide(plan, &no_rules, work, error);
}

bool plan_compare(const char *old_path, const char *new_path, const PackageReading *reading,
                  Plan **plan, Work *work, Error *error)
{
    Plan *made = memory_zeroed(1, sizeof *made);
    const char *const paths[] = {[SIDE_OLD] = old_path, [SIDE_NEW] = new_path};
    if (!sides_read(paths, SIDE_COUNT, reading, made->tree, work, error) ||
        !compare_sides(made, work, error)) {
        plan_free(made);
        return false;
    }
    *plan = made;
    return true;
}
