/* From two paths to a plan. */
#include <errno.h>
#include <fcntl.h>

#include "studio/files/paths.h"
#include "studio/formats/formats.h"
#include "studio/plan/stages.h"
#include "studio/tree/disk.h"
#include "studio/tree/md5_list.h"
#include "studio/tree/snapshot.h"

static bool read_file_side(Tree *tree, Work *work, Error *error)
{
    struct stat status;
    Source *file = NULL;
    const PackageFormat *format = NULL;
    if (!path_open_with_status(AT_FDCWD, tree->real_path, tree->path, &file, &status, error))
        return false;
    tree->nodes.items[ROOT_NODE].stamp = disk_stamp(&status);
    bool ok = package_recognise(file, &current_reading, &format, error);
    if (ok && format)
        ok = members_open_side(tree, file, work, error);
    else if (ok && snapshot_recognise(file))
        ok = snapshot_read(file, tree, error);
    else if (ok && md5_list_recognise(file))
        ok = md5_list_read(file, tree, error);
    else if (ok)
        ok = error_set(error,
                       "%s: neither a folder nor a package nor a snapshot nor an MD5 list; "
                       "give the folder that holds the build, or a zip of it",
                       tree->path);
    source_release(file);
    return ok;
}

static bool read_side(Tree *tree, Work *work, Error *error)
{
    tree->folder = open(tree->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (tree->folder >= 0)
        return disk_scan(tree, work, error);
    if (errno != ENOTDIR)
        return error_system(error, errno, "%s: cannot read", tree->path);
    return read_file_side(tree, work, error);
}

static bool find_side(const char *path, Tree **tree, Error *error)
{
    char *real_path = disk_resolve_root(path, error);
    if (!real_path)
        return false;
    *tree = tree_new(path, real_path);
    free(real_path);
    return true;
}

bool plan_read_tree(const char *path, Tree **tree, Work *work, Error *error)
{
    Tree *made = NULL;
    work_begin(work, "scanning", 0, 0);
    if (!find_side(path, &made, error) || !read_side(made, work, error)) {
        tree_free(made);
        return false;
    }
    *tree = made;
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
    work_begin(work, "scanning", 0, 0);
    if (!read_side(plan->tree[SIDE_OLD], work, error) ||
        !read_side(plan->tree[SIDE_NEW], work, error) ||
        !check_comparable(plan->tree[SIDE_OLD], plan->tree[SIDE_NEW], error))
        return false;
    const EntryRange range = merge_trees(plan);
    uncovered_mark(plan, range);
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
