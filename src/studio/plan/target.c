/* The target, which is the old tree plus the included changes, and what makes one impossible. */
#include "studio/plan/stages.h"

Side plan_target_side(const Plan *plan, EntryId id)
{
    const Entry *entry = plan_entry(plan, id);
    if (entry->decision == DECISION_KEEP)
        return entry->node[SIDE_OLD] != NO_NODE ? SIDE_OLD : SIDE_NEW;
    return entry->decision == DECISION_EXCLUDE || entry->decided.all_held ? SIDE_OLD : SIDE_NEW;
}

/* A file that the player owns stays, also where the new tree has a link, and the reverse. */
static bool yields_to_kept_namesake(const Plan *plan, EntryId id)
{
    const Entry *entry = plan_entry(plan, id);
    return entry->decision == DECISION_KEEP && entry->change == CHANGE_ADD &&
           id > plan_entry(plan, entry->parent)->first_child && plan_namesake(plan, id - 1) == id &&
           plan_entry(plan, id - 1)->decision == DECISION_KEEP;
}

bool plan_lacks_mode(const Plan *plan, EntryId id, Side side)
{
    const Node *old = plan_node(plan, id, SIDE_OLD), *node = plan_node(plan, id, side);
    return node && node->mode_unknown && (!old || old->mode_unknown);
}

bool plan_in_target(const Plan *plan, EntryId id)
{
    const Entry *entry = plan_entry(plan, id);
    if (entry->kind != NODE_FOLDER || entry->child_count == 0)
        return entry->node[plan_target_side(plan, id)] != NO_NODE &&
               !yields_to_kept_namesake(plan, id);
    const Node *old = plan_node(plan, id, SIDE_OLD);
    if ((old && old->child_count == 0) ||
        (entry->change == CHANGE_ADD && entry->decision != DECISION_EXCLUDE))
        return true;
    for (EntryId child = entry->first_child; child < entry->first_child + entry->child_count;
         child++)
        if (plan_in_target(plan, child))
            return true;
    return false;
}

/* The first thing at or beneath `id` that the target holds. */
static EntryId first_in_target(const Plan *plan, EntryId id)
{
    const Entry *entry = plan_entry(plan, id);
    for (EntryId child = entry->first_child;
         entry->kind == NODE_FOLDER && child < entry->first_child + entry->child_count; child++)
        if (plan_in_target(plan, child))
            return first_in_target(plan, child);
    return id;
}

static void check_type_change(const Plan *plan, EntryId id, Notes *conflicts)
{
    const Entry *entry = plan_entry(plan, id);
    if (entry->kind == NODE_FOLDER ||
        (entry->change != CHANGE_ADD && entry->change != CHANGE_DELETE))
        return;
    EntryId other = plan_namesake(plan, id);
    if (other == NO_ENTRY)
        other = plan_child(plan, entry->parent, plan_name(plan, id), true);
    if (other == NO_ENTRY || !plan_in_target(plan, id) || !plan_in_target(plan, other))
        return;
    other = first_in_target(plan, other);
    char *added = plan_path_text(plan, entry->change == CHANGE_ADD ? id : other);
    char *staying = plan_path_text(plan, entry->change == CHANGE_ADD ? other : id);
    if (plan_entry(plan, entry->change == CHANGE_ADD ? other : id)->decision == DECISION_KEEP)
        notes_add(conflicts, "%s cannot be added while %s is player-owned", added, staying);
    else
        notes_add(conflicts, "%s cannot be added while the delete of %s is held", added, staying);
    free(added);
    free(staying);
}

/* What a rule asks for the member that its whole package does not do, or NULL. */
static const char *wish_apart(const Entry *package, const Entry *member)
{
    if (member->compared.object && member->kind == NODE_FILE && member->decision == DECISION_FORCE)
        return "be forced alone";
    if (member->change == CHANGE_NONE)
        return NULL;
    if (member->decided.composed && member->package != PACKAGE_OPEN)
        return "be held back in part";
    if (package->opened.bundle && package->decided.all_held)
        return member->decision == DECISION_INCLUDE ? "ship alone" : NULL;
    return member->decision == DECISION_EXCLUDE ? "be held back" : NULL;
}

static void check_whole_package(const Plan *plan, EntryId id, Notes *conflicts)
{
    const Entry *entry = plan_entry(plan, id);
    const bool kept = entry->decision == DECISION_KEEP;
    if (!(entry->opened.indivisible && entry->decided.composed) &&
        !(kept && entry->decided.curated))
        return;
    const EntryId end = plan_next(plan, id, false);
    for (EntryId member = plan_next(plan, id, true); member != end;
         member = plan_next(plan, member, true)) {
        const char *wish = wish_apart(entry, plan_entry(plan, member));
        if (!wish)
            continue;
        char *path = plan_path_text(plan, member);
        notes_add(conflicts, "%s cannot %s: %s %s whole or not at all", path, wish,
                  plan_name(plan, id), kept ? "is player-owned, and ships" : "ships");
        free(path);
    }
}

void plan_find_conflicts(const Plan *plan, Notes *conflicts)
{
    const Tally total = plan_tally(plan, ROOT_ENTRY);
    if (total.held == 0 && total.kept == 0)
        return;
    for (EntryId id = plan_next(plan, ROOT_ENTRY, true); id != NO_ENTRY;) {
        const Entry *entry = plan_entry(plan, id);
        check_type_change(plan, id, conflicts);
        check_whole_package(plan, id, conflicts);
        id = plan_next(plan, id,
                       entry->kind == NODE_FOLDER ||
                           (entry->decided.composed && !entry->opened.indivisible));
    }
}
