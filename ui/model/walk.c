#include "ui/model/walk.h"

#include <string.h>

#include "ui/model/joins.h"

int walk_depth(const Plan *plan, EntryId entry)
{
    int depth = 0;
    for (; entry != ROOT_ENTRY; entry = walk_parent(plan, entry))
        depth++;
    return depth;
}

bool walk_is_within(const Plan *plan, EntryId entry, EntryId top)
{
    while (entry > top)
        entry = walk_parent(plan, entry);
    return entry == top;
}

bool walk_line_is_within(const Plan *plan, EntryId entry, EntryId top)
{
    return walk_is_within(plan, entry, top) || walk_is_within(plan, join_anchor(plan, entry), top);
}

EntryId walk_previous(const Plan *plan, EntryId entry)
{
    if (entry != ROOT_ENTRY) {
        const EntryId parent = walk_parent(plan, entry);
        if (entry == plan_entry(plan, parent)->first_child)
            return parent;
        entry--;
    }
    for (const Entry *last; (last = plan_entry(plan, entry))->child_count > 0;)
        entry = last->first_child + last->child_count - 1;
    return entry;
}

EntryId walk_next_within(const Plan *plan, EntryId entry, EntryId top, bool descend)
{
    if (descend && plan_entry(plan, entry)->child_count > 0)
        return plan_entry(plan, entry)->first_child;
    for (; entry != top; entry = walk_parent(plan, entry)) {
        const Entry *parent = plan_entry(plan, walk_parent(plan, entry));
        if (entry + 1 < parent->first_child + parent->child_count)
            return entry + 1;
    }
    return NO_ENTRY;
}

EntryId walk_line_of(const Plan *plan, EntryId entry)
{
    const EntryId other = plan_node(plan, entry, SIDE_NEW) ? NO_ENTRY : walk_other_end(plan, entry);
    return other != NO_ENTRY ? other : entry;
}

EntryId walk_other_end(const Plan *plan, EntryId entry)
{
    const EntryId partner = plan_entry(plan, entry)->partner;
    return partner != NO_ENTRY ? partner : join_other_end(plan, entry);
}

Change walk_action(const Plan *plan, EntryId entry)
{
    const Counterpart other = plan_counterpart(plan, entry);
    if (join_other_end(plan, entry) != NO_ENTRY)
        return other.change == CHANGE_NONE && !other.by_path ? CHANGE_MOVE : other.change;
    return plan_entry(plan, entry)->partner != NO_ENTRY ? CHANGE_MOVE : plan_action(plan, entry);
}

bool walk_is_group(const Plan *plan, EntryId entry)
{
    const Entry *found = plan_entry(plan, entry);
    return found->child_count > 0 &&
           (found->kind == NODE_FOLDER || plan_tally(plan, entry).lines > 1);
}

static EntryId source_of(const Plan *plan, EntryId entry)
{
    const Entry *found = plan_entry(plan, entry);
    if (found->node[SIDE_OLD] != NO_NODE)
        return NO_ENTRY;
    if (found->kind != NODE_FOLDER)
        return found->partner;
    EntryId common = NO_ENTRY;
    for (EntryId child = found->first_child; child < found->first_child + found->child_count;
         child++) {
        const EntryId source = source_of(plan, child);
        if (source == NO_ENTRY || source == ROOT_ENTRY ||
            strcmp(plan_name(plan, source), plan_name(plan, child)) != 0 ||
            (common != NO_ENTRY && common != walk_parent(plan, source)))
            return NO_ENTRY;
        common = walk_parent(plan, source);
    }
    return common;
}

EntryId walk_moved_from(const Plan *plan, EntryId folder)
{
    if (plan_entry(plan, folder)->kind != NODE_FOLDER || plan_tally(plan, folder).lines < 2)
        return NO_ENTRY;
    const EntryId source = source_of(plan, folder);
    return source == NO_ENTRY || plan_node(plan, source, SIDE_NEW) ? NO_ENTRY : source;
}

EntryId *walk_map(const Plan *before, const Plan *after)
{
    EntryId *map = memory_zeroed(before->entries.count, sizeof *map);
    for (EntryId entry = ROOT_ENTRY + 1; entry < before->entries.count; entry++) {
        const EntryId parent = map[walk_parent(before, entry)];
        const bool folder = plan_entry(before, entry)->kind == NODE_FOLDER;
        map[entry] = parent == NO_ENTRY
                         ? NO_ENTRY
                         : plan_child(after, parent, plan_name(before, entry), folder);
    }
    return map;
}

bool walk_is_decidable(const Plan *plan, EntryId entry)
{
    const Entry *found = plan_entry(plan, entry);
    return !found->compared.look_only && (found->decided.listed || found->change != CHANGE_NONE);
}

bool walk_is_unopened(const Plan *plan, EntryId entry)
{
    const Entry *found = plan_entry(plan, entry);
    return found->kind == NODE_FILE &&
           (found->package == PACKAGE_UNKNOWN || found->package == PACKAGE_CLOSED);
}
