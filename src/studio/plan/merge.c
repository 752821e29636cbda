/* Merging the sorted children of two trees into entries. */
#include "studio/plan/stages.h"

typedef struct {
    const Tree *tree;
    NodeId next, end;
} Siblings;

static Siblings children_of(const Plan *plan, EntryId entry, Side side)
{
    const Node *node = plan_node(plan, entry, side);
    if (!node)
        return (Siblings){plan->tree[side], 0, 0};
    return (Siblings){plan->tree[side], node->first_child, node->first_child + node->child_count};
}

/* Where a file and a link share a name, the old one comes first. */
static int order_next(const Siblings *old, const Siblings *new)
{
    if (old->next == old->end || new->next == new->end)
        return old->next == old->end ? 1 : -1;
    const NodeKind old_kind = tree_node(old->tree, old->next)->kind;
    const NodeKind new_kind = tree_node(new->tree, new->next)->kind;
    const int order = tree_order_names(tree_name(old->tree, old->next), old_kind == NODE_FOLDER,
                                       tree_name(new->tree, new->next), new_kind == NODE_FOLDER);
    return order == 0 && old_kind != new_kind ? -1 : order;
}

/* A folder that gains contents is no delete; one that loses them all must be added, to stay. */
static Change folder_change(const Node *old, const Node *new)
{
    if (!new)
        return old->child_count == 0 ? CHANGE_DELETE : CHANGE_NONE;
    return new->child_count == 0 && (!old || old->child_count > 0) ? CHANGE_ADD : CHANGE_NONE;
}

static void add_child(Plan *plan, Entry child)
{
    const EntryId id = (EntryId)plan->entries.count;
    array_push(&plan->entries, child);
    const Node *old = plan_node(plan, id, SIDE_OLD), *new = plan_node(plan, id, SIDE_NEW);
    Entry *entry = plan_edit(plan, id);
    entry->kind = plan_node(plan, id, new ? SIDE_NEW : SIDE_OLD)->kind;
    entry->package =
        entry->kind == NODE_FILE && !entry->compared.object ? PACKAGE_UNKNOWN : PACKAGE_NO;
    if (!old || !new)
        entry->change = new ? CHANGE_ADD : CHANGE_DELETE;
    if (entry->kind == NODE_FOLDER && (old || new))
        entry->change = (uint8_t)folder_change(old, new);
}

static void merge_children(Plan *plan, EntryId id)
{
    const Entry parent = *plan_entry(plan, id);
    const bool is_package = parent.kind == NODE_FILE;
    Entry child = {
        .parent = id,
        .partner = NO_ENTRY,
        .compared.member = parent.compared.member || is_package,
        .compared.object = parent.compared.object || parent.opened.bundle,
        .compared.look_only =
            parent.compared.look_only || (is_package && parent.change == CHANGE_DELETE),
        .compared.in_unchanged =
            parent.compared.in_unchanged || (is_package && !entry_brings_content(&parent)),
    };
    const EntryId first = (EntryId)plan->entries.count;
    Siblings old = children_of(plan, id, SIDE_OLD), new = children_of(plan, id, SIDE_NEW);
    while (old.next < old.end || new.next < new.end) {
        const int order = order_next(&old, &new);
        child.node[SIDE_OLD] = order <= 0 ? old.next++ : NO_NODE;
        child.node[SIDE_NEW] = order >= 0 ? new.next++ : NO_NODE;
        add_child(plan, child);
    }
    Entry *merged = plan_edit(plan, id);
    merged->first_child = first;
    merged->child_count = (uint32_t)plan->entries.count - first;
    merged->tally = (uint32_t)plan->tallies.count;
    array_push(&plan->tallies, (Tally){0});
}

EntryRange merge_descendants(Plan *plan, EntryId entry)
{
    const EntryId first = (EntryId)plan->entries.count;
    merge_children(plan, entry);
    for (EntryId next = first; next < plan->entries.count; next++)
        if (plan_entry(plan, next)->kind == NODE_FOLDER)
            merge_children(plan, next);
    return (EntryRange){first, (EntryId)plan->entries.count};
}

EntryRange merge_trees(Plan *plan)
{
    array_push(&plan->entries, (Entry){.parent = NO_ENTRY,
                                       .partner = NO_ENTRY,
                                       .kind = NODE_FOLDER,
                                       .package = PACKAGE_NO});
    return merge_descendants(plan, ROOT_ENTRY);
}
