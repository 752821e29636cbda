/* From two paths to a plan. */
#include <errno.h>
#include <fcntl.h>

#include "plan/stages.h"
#include "tree/disk.h"

static bool read_side(Tree *tree, Work *work, Error *error)
{
    tree->folder = open(tree->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (tree->folder >= 0)
        return disk_scan(tree, work, error);
    if (errno != ENOTDIR)
        return error_system(error, errno, "%s: cannot read", tree->path);
    return members_open_side(tree, work, error);
}

static bool find_side(const char *path, Tree **tree, Error *error)
{
    char *real_path = realpath(path, NULL);
    if (!real_path)
        return error_system(error, errno, "%s", path);
    *tree = tree_new(path, real_path);
    free(real_path);
    return true;
}

static bool open_changed_packages(Plan *plan, EntryRange range, Work *work, Error *error)
{
    work_begin(work, "opening packages", 0, 0);
    for (EntryId entry = range.first; entry < range.end; entry++)
        if (plan_entry(plan, entry)->package == PACKAGE_CLOSED &&
            !members_open(plan, entry, work, error))
            return false;
    return true;
}

static bool compare_sides(Plan *plan, Work *work, Error *error)
{
    static const Rules no_rules;
    work_begin(work, "scanning", 0, 0);
    if (!read_side(plan->tree[SIDE_OLD], work, error) ||
        !read_side(plan->tree[SIDE_NEW], work, error))
        return false;
    array_push(&plan->entries, (Entry){.parent = NO_ENTRY,
                                       .partner = NO_ENTRY,
                                       .kind = NODE_FOLDER,
                                       .package = PACKAGE_NO});
    const EntryRange range = merge_descendants(plan, ROOT_ENTRY);
    if (!files_compare(plan, range, work, error) ||
        !open_changed_packages(plan, range, work, error))
        return false;
    work_begin(work, "looking for moves", 0, 0);
    return moves_find_twins(plan, range, NULL, work, error) &&
           plan_decide(plan, &no_rules, work, error);
}

bool plan_compare(const char *old_path, const char *new_path, Plan **plan, Work *work, Error *error)
{
    Plan *made = memory_zeroed(1, sizeof *made);
    if (!find_side(old_path, &made->tree[SIDE_OLD], error) ||
        !find_side(new_path, &made->tree[SIDE_NEW], error) || !compare_sides(made, work, error)) {
        plan_free(made);
        return false;
    }
    *plan = made;
    return true;
}
