/* Finding one's way in a plan. */
#include <string.h>

#include "studio/plan/stages.h"

void plan_free(Plan *plan)
{
    if (!plan)
        return;
    for (size_t i = 0; i < plan->notes.count; i++)
        free(plan->notes.items[i].text);
    array_free(&plan->notes);
    array_free(&plan->entries);
    array_free(&plan->tallies);
    array_free(&plan->packing_doubts);
    array_free(&plan->measured);
    notes_free(&plan->required);
    array_free(&plan->twins);
    array_free(&plan->counterparts);
    array_free(&plan->marks);
    array_free(&plan->decided_by);
    array_free(&plan->numbers.place_of);
    array_free(&plan->numbers.number_at);
    free(plan->rule_matched);
    tree_free(plan->tree[SIDE_OLD]);
    tree_free(plan->tree[SIDE_NEW]);
    if (plan->free_supply)
        plan->free_supply(plan->supply);
    free(plan);
}

const Node *plan_node(const Plan *plan, EntryId entry, Side side)
{
    const NodeId node = plan_entry(plan, entry)->node[side];
    return node == NO_NODE ? NULL : tree_node(plan->tree[side], node);
}

void plan_set_counterpart(Plan *plan, EntryId entry, Counterpart other)
{
    while (plan->counterparts.count < plan->entries.count)
        array_push(&plan->counterparts, (Counterpart){.entry = NO_ENTRY});
    Counterpart *counterparts = plan->counterparts.items;
    if (counterparts[entry].entry != NO_ENTRY)
        counterparts[counterparts[entry].entry] = (Counterpart){.entry = NO_ENTRY};
    counterparts[entry] = other;
    if (other.entry == NO_ENTRY)
        return;
    counterparts[other.entry] = other;
    counterparts[other.entry].entry = entry;
}

Change plan_shown_change(const Plan *plan, EntryId entry)
{
    const Counterpart other = plan_counterpart(plan, entry);
    return other.entry != NO_ENTRY ? other.change : plan_entry(plan, entry)->change;
}

bool plan_knows_size(const Plan *plan, Side side, const Node *node)
{
    return node->origin != ORIGIN_LISTED || node->kind == NODE_FOLDER ||
           !plan->tree[side]->listed.items[node->listed].size_unknown;
}

static Side newest_side(const Plan *plan, EntryId entry)
{
    return plan_entry(plan, entry)->node[SIDE_NEW] != NO_NODE ? SIDE_NEW : SIDE_OLD;
}

const char *plan_name(const Plan *plan, EntryId entry)
{
    const Side side = newest_side(plan, entry);
    return tree_name(plan->tree[side], plan_entry(plan, entry)->node[side]);
}

void plan_path(const Plan *plan, EntryId entry, Buffer *out)
{
    const Side side = newest_side(plan, entry);
    tree_path(plan->tree[side], ROOT_NODE, plan_entry(plan, entry)->node[side], out);
}

char *plan_path_text(const Plan *plan, EntryId entry)
{
    Buffer path = {0};
    plan_path(plan, entry, &path);
    return buffer_take_text(&path);
}

char *plan_inner_path_text(const Plan *plan, EntryId entry)
{
    const Side side = newest_side(plan, entry);
    const EntryId container = plan_container(plan, entry);
    Buffer path = {0};
    tree_path(plan->tree[side],
              container == NO_ENTRY ? ROOT_NODE : plan_entry(plan, container)->node[side],
              plan_entry(plan, entry)->node[side], &path);
    return buffer_take_text(&path);
}

/* The side to read for the content that `side` has. */
static Side side_with_bytes(const Plan *plan, EntryId id, Side side)
{
    const Entry *entry = plan_entry(plan, id);
    const Side other = side == SIDE_OLD ? SIDE_NEW : SIDE_OLD;
    const bool same = entry->node[other] != NO_NODE &&
                      (entry->change == CHANGE_NONE || entry->change == CHANGE_MODE);
    return same && !tree_has_bytes(plan->tree[side], entry->node[side]) &&
                   tree_has_bytes(plan->tree[other], entry->node[other])
               ? other
               : side;
}

bool plan_has_bytes(const Plan *plan, EntryId entry, Side side)
{
    if (!plan_node(plan, entry, side))
        return false;
    side = side_with_bytes(plan, entry, side);
    return tree_has_bytes(plan->tree[side], plan_entry(plan, entry)->node[side]);
}

bool plan_open_content(const Plan *plan, EntryId entry, Side side, Source **content, Error *error)
{
    side = side_with_bytes(plan, entry, side);
    return tree_open_content(plan->tree[side], plan_entry(plan, entry)->node[side], content, error);
}

static int order_against(const Plan *plan, EntryId entry, const char *name, bool is_folder)
{
    return tree_order_names(plan_name(plan, entry), plan_entry(plan, entry)->kind == NODE_FOLDER,
                            name, is_folder);
}

EntryId plan_child(const Plan *plan, EntryId parent, const char *name, bool is_folder)
{
    EntryId low = plan_entry(plan, parent)->first_child;
    const EntryId end = low + plan_entry(plan, parent)->child_count;
    for (EntryId high = end; low < high;) {
        const EntryId middle = low + (high - low) / 2;
        if (order_against(plan, middle, name, is_folder) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low < end && order_against(plan, low, name, is_folder) == 0 ? low : NO_ENTRY;
}

EntryId plan_namesake(const Plan *plan, EntryId entry)
{
    const Entry *self = plan_entry(plan, entry);
    if (self->change != CHANGE_DELETE || self->kind == NODE_FOLDER)
        return NO_ENTRY;
    const Entry *parent = plan_entry(plan, self->parent);
    const bool last = entry + 1 == parent->first_child + parent->child_count;
    return !last && order_against(plan, entry + 1, plan_name(plan, entry), false) == 0 ? entry + 1
                                                                                       : NO_ENTRY;
}

Namesakes plan_children_named(const Plan *plan, EntryId parent, const char *name)
{
    Namesakes named = {0};
    for (EntryId file = plan_child(plan, parent, name, false); file != NO_ENTRY;
         file = plan_namesake(plan, file))
        named.items[named.count++] = file;
    const EntryId folder = plan_child(plan, parent, name, true);
    if (folder != NO_ENTRY)
        named.items[named.count++] = folder;
    return named;
}

/* One name can be a package on one side and a folder on the other, so both ways are tried. */
static EntryId find_beneath(const Plan *plan, EntryId parent, const char *path)
{
    const size_t size = strcspn(path, "/");
    char *name = string_copy_bytes(path, size);
    const Namesakes ways = plan_children_named(plan, parent, name);
    free(name);
    EntryId found = NO_ENTRY;
    for (size_t i = 0; i < ways.count && found == NO_ENTRY; i++)
        found = path[size] ? find_beneath(plan, ways.items[i], path + size + 1) : ways.items[i];
    return found;
}

EntryId plan_find(const Plan *plan, const char *path)
{
    return find_beneath(plan, ROOT_ENTRY, path);
}

EntryId plan_find_named(const Plan *plan, const Pattern *pattern)
{
    if (!pattern->exact)
        return NO_ENTRY;
    Buffer path = {0};
    for (size_t i = 0; i < pattern->segments.count; i++)
        buffer_printf(&path, "%s%s", i > 0 ? "/" : "", pattern->segments.items[i].text);
    const EntryId entry = plan_find(plan, buffer_text(&path));
    buffer_free(&path);
    return entry;
}

EntryId plan_decided_entry(const Plan *plan, EntryId entry)
{
    return plan_entry(plan, entry)->compared.object ? plan_container(plan, entry) : entry;
}

EntryId plan_container(const Plan *plan, EntryId entry)
{
    if (!plan_entry(plan, entry)->compared.member)
        return NO_ENTRY;
    do
        entry = plan_entry(plan, entry)->parent;
    while (plan_entry(plan, entry)->kind == NODE_FOLDER);
    return entry;
}

/* Entries come after their parents, so the one with the larger id is never above the other. */
int plan_order(const Plan *plan, EntryId left, EntryId right)
{
    EntryId below_left = ROOT_ENTRY, below_right = ROOT_ENTRY;
    while (left != right) {
        if (left > right)
            left = plan_entry(plan, below_left = left)->parent;
        else
            right = plan_entry(plan, below_right = right)->parent;
    }
    return ORDER_OF(below_left, below_right);
}

EntryId plan_next(const Plan *plan, EntryId entry, bool descend)
{
    if (descend && plan_entry(plan, entry)->child_count > 0)
        return plan_entry(plan, entry)->first_child;
    for (; entry != ROOT_ENTRY; entry = plan_entry(plan, entry)->parent) {
        const Entry *parent = plan_entry(plan, plan_entry(plan, entry)->parent);
        if (entry + 1 < parent->first_child + parent->child_count)
            return entry + 1;
    }
    return NO_ENTRY;
}

EntryId plan_next_listed(const Plan *plan, EntryId entry)
{
    do {
        const Entry *current = plan_entry(plan, entry);
        entry = plan_next(
            plan, entry, current->child_count > 0 && plan->tallies.items[current->tally].lines > 0);
    } while (entry != NO_ENTRY && !plan_entry(plan, entry)->decided.listed);
    return entry;
}

Change plan_action(const Plan *plan, EntryId id)
{
    const Entry *entry = plan_entry(plan, id);
    if (entry->partner != NO_ENTRY && entry->decision == DECISION_INCLUDE)
        return CHANGE_MOVE;
    if (entry->change != CHANGE_NONE || !entry->decided.listed)
        return entry->change;
    return entry->decision == DECISION_KEEP ? CHANGE_ADD : CHANGE_REPLACE;
}

bool plan_ships(const Plan *plan, EntryId id)
{
    const Entry *entry = plan_entry(plan, id);
    return entry->decided.listed &&
           (entry->decision == DECISION_INCLUDE || entry->decision == DECISION_FORCE);
}

uint32_t plan_rule_place(const Plan *plan, EntryId entry)
{
    const uint32_t number = plan_entry(plan, entry)->rule;
    return number > 0 ? plan->numbers.place_of.items[number] : 0;
}

const Rule *plan_rule(const Plan *plan, EntryId entry)
{
    const uint32_t place = plan_rule_place(plan, entry);
    return place > 0 ? plan->rules->list.items[place - 1] : NULL;
}

const char *plan_note(const Plan *plan, EntryId entry)
{
    for (size_t i = 0; i < plan->notes.count; i++)
        if (plan->notes.items[i].entry == entry)
            return plan->notes.items[i].text;
    return NULL;
}

bool plan_fingerprint(const Plan *plan, EntryId entry, Digest *digest, Work *work, Error *error)
{
    const Side newest = newest_side(plan, entry);
    const Listed *listed = tree_listed(plan->tree[newest], plan_entry(plan, entry)->node[newest]);
    /* Only what the patch itself tells, so that a mark holds with and without the old tree. */
    if (plan->finished && listed &&
        (newest == SIDE_OLD || listed->size_unknown || !plan_has_bytes(plan, entry, newest))) {
        *digest = listed->digest;
        return true;
    }
    const Side side = side_with_bytes(plan, entry, newest);
    return tree_digest(plan->tree[side], plan_entry(plan, entry)->node[side], digest, work, error);
}

const char *side_name(Side side)
{
    return side == SIDE_OLD ? "old" : "new";
}

const char *change_name(Change change)
{
    static const char *const names[CHANGE_COUNT] = {
        [CHANGE_NONE] = "same",       [CHANGE_ADD] = "add",   [CHANGE_DELETE] = "delete",
        [CHANGE_REPLACE] = "replace", [CHANGE_MOVE] = "move", [CHANGE_MODE] = "mode",
    };
    return names[change];
}

const char *decision_name(Decision decision)
{
    static const char *const names[] = {
        [DECISION_INCLUDE] = "include",
        [DECISION_EXCLUDE] = "exclude",
        [DECISION_FORCE] = "force",
        [DECISION_KEEP] = "keep",
    };
    return names[decision];
}
