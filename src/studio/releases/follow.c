#include "studio/releases/follow.h"

#include <string.h>

#include "studio/explain/change.h"
#include "studio/pair/pairs.h"

static Side opposite(Side side)
{
    return side == SIDE_OLD ? SIDE_NEW : SIDE_OLD;
}

static EntryId child_on_side(const Plan *plan, EntryId parent, const char *name, Side side)
{
    EntryId child = plan_child(plan, parent, name, false);
    if (child != NO_ENTRY && !plan_node(plan, child, side))
        child = plan_namesake(plan, child);
    if (child == NO_ENTRY || !plan_node(plan, child, side))
        child = plan_child(plan, parent, name, true);
    return child != NO_ENTRY && plan_node(plan, child, side) ? child : NO_ENTRY;
}

static bool open_if_pair(Plan *plan, EntryId entry, Work *work, Error *error)
{
    if (!pair_is_unopened(plan, entry))
        return true;
    EntryList adds = {0};
    array_push(&adds, change_end(plan, entry, SIDE_NEW));
    const bool ok = pairs_open(plan, &adds, work, error);
    array_free(&adds);
    return ok;
}

static bool open_if_shut(Plan *plan, EntryId entry, Work *work, Error *error)
{
    const Entry *found = plan_entry(plan, entry);
    return found->kind != NODE_FILE || found->package == PACKAGE_OPEN ||
           found->package == PACKAGE_NO || plan_open_package(plan, entry, work, error);
}

bool follow_reach(Plan *plan, const char *path, Side side, EntryId *entry, Work *work, Error *error)
{
    char *names = string_copy(path), *rest = names;
    bool ok = true;
    for (*entry = ROOT_ENTRY; ok && rest && *entry != NO_ENTRY;) {
        *entry = child_on_side(plan, *entry, strsep(&rest, "/"), side);
        ok = *entry == NO_ENTRY || (open_if_pair(plan, *entry, work, error) &&
                                    (!rest || open_if_shut(plan, *entry, work, error)));
    }
    free(names);
    return ok;
}

/* A folder went where a file of it went, under the same path, if that place is new. */
static EntryId other_end(const Plan *plan, EntryId entry, Side side)
{
    const Entry *found = plan_entry(plan, entry);
    if (found->kind != NODE_FOLDER)
        return change_end(plan, entry, opposite(side));
    for (EntryId child = found->first_child; child < found->first_child + found->child_count;
         child++) {
        const EntryId end = other_end(plan, child, side);
        if (end == NO_ENTRY || strcmp(plan_name(plan, end), plan_name(plan, child)) != 0)
            continue;
        const EntryId folder = plan_entry(plan, end)->parent;
        if (plan_entry(plan, folder)->kind == NODE_FOLDER && !plan_node(plan, folder, side))
            return folder;
    }
    return NO_ENTRY;
}

/* The members of a package that moved as it is have no other ends of their own. */
static char *path_in_moved_package(const Plan *plan, EntryId member, const char *path)
{
    for (EntryId at = member; (at = plan_container(plan, at)) != NO_ENTRY;) {
        if (plan_entry(plan, at)->partner == NO_ENTRY)
            continue;
        char *here = plan_path_text(plan, at);
        char *there = plan_path_text(plan, plan_entry(plan, at)->partner);
        char *other = string_format("%s%s", there, path + strlen(here));
        free(here);
        free(there);
        return other;
    }
    return NULL;
}

bool follow_path(Plan *plan, const char *path, Side side, char **other, Work *work, Error *error)
{
    EntryId entry = NO_ENTRY;
    *other = NULL;
    if (!follow_reach(plan, path, side, &entry, work, error))
        return false;
    if (entry == NO_ENTRY)
        return true;
    const EntryId end = other_end(plan, entry, side);
    *other = end != NO_ENTRY ? plan_path_text(plan, end) : path_in_moved_package(plan, entry, path);
    return true;
}
