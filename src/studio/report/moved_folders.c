#include "studio/report/moved_folders.h"

#include <string.h>

static bool is_folder_only_in(const Plan *plan, EntryId id, Side side)
{
    const Entry *entry = plan_entry(plan, id);
    return entry->kind == NODE_FOLDER &&
           entry->node[side == SIDE_OLD ? SIDE_NEW : SIDE_OLD] == NO_NODE;
}

/* The outermost folders beneath which the two ends of a move have the same path. */
static bool find_ends(const Plan *plan, EntryId id, MovedFolder *folder)
{
    if (plan_action(plan, id) != CHANGE_MOVE)
        return false;
    EntryId from = plan_entry(plan, id)->partner, to = id;
    const Node *old = plan_node(plan, from, SIDE_OLD), *new = plan_node(plan, to, SIDE_NEW);
    /* A patch does not tell the old mode. */
    if (!plan->finished && !new->mode_unknown && old->executable != new->executable)
        return false;
    while (strcmp(plan_name(plan, from), plan_name(plan, to)) == 0 &&
           is_folder_only_in(plan, plan_entry(plan, from)->parent, SIDE_OLD) &&
           is_folder_only_in(plan, plan_entry(plan, to)->parent, SIDE_NEW)) {
        from = plan_entry(plan, from)->parent;
        to = plan_entry(plan, to)->parent;
    }
    *folder = (MovedFolder){.from = from, .to = to, .first = id, .files = 1, .bytes = new->size};
    return to != id;
}

static int order_by_ends(const void *left_item, const void *right_item)
{
    const MovedFolder *left = left_item, *right = right_item;
    return left->to != right->to ? ORDER_OF(left->to, right->to)
                                 : ORDER_OF(left->from, right->from);
}

static void add_to_folder(const Plan *plan, MovedFolder *folder, const MovedFolder *part)
{
    if (plan_order(plan, part->first, folder->first) < 0)
        folder->first = part->first;
    folder->files += part->files;
    folder->bytes += part->bytes;
    folder->cost += part->cost;
    folder->may_save += part->may_save;
}

MovedFolders moved_folders_find(const Plan *plan, EntryFilter *filter)
{
    MovedFolders moves = {0}, folders = {0};
    for (EntryId id = ROOT_ENTRY;
         plan->twins.count > 0 && (id = plan_next_listed(plan, id)) != NO_ENTRY;) {
        MovedFolder move;
        if (!filter(plan, id) || !find_ends(plan, id, &move))
            continue;
        const Tally tally = plan_tally(plan, id);
        move.cost = tally.cost;
        move.may_save = tally.may_save;
        array_push(&moves, move);
    }
    array_sort(&moves, order_by_ends);
    for (size_t i = 0; i < moves.count;) {
        MovedFolder folder = moves.items[i++];
        for (; i < moves.count && order_by_ends(&folder, &moves.items[i]) == 0; i++)
            add_to_folder(plan, &folder, &moves.items[i]);
        if (folder.files > 1)
            array_push(&folders, folder);
    }
    array_free(&moves);
    return folders;
}

const MovedFolder *moved_folder_of(const MovedFolders *folders, const Plan *plan, EntryId entry)
{
    MovedFolder move;
    return folders->count > 0 && find_ends(plan, entry, &move)
               ? bsearch(&move, folders->items, folders->count, sizeof move, order_by_ends)
               : NULL;
}

char *moved_folder_path(const Plan *plan, EntryId folder)
{
    Buffer path = {0};
    plan_path(plan, folder, &path);
    buffer_append_byte(&path, '/');
    return buffer_take_text(&path);
}
