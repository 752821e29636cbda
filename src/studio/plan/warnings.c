#include <string.h>

#include "studio/plan/warning_checks.h"

enum {
    FEWEST_DELETES_TO_WARN = 3
};

static Warning about_entry(const Plan *plan, EntryId entry, char *text)
{
    char *path = plan_path_text(plan, entry);
    const Warning warning = {entry, string_format("%s: %s", path, text)};
    free(path);
    free(text);
    return warning;
}

void warn_at(const Plan *plan, EntryId entry, Warnings *warnings, char *text)
{
    array_push(warnings, about_entry(plan, entry, text));
}

void warn_note_at(const Plan *plan, EntryId entry, Warnings *warnings, char *text)
{
    array_push(&warnings->notes, about_entry(plan, entry, text));
}

EntryId warn_next(const Plan *plan, EntryId id)
{
    const Entry *entry = plan_entry(plan, id);
    const bool is_new = entry->node[SIDE_OLD] == NO_NODE;
    return plan_next(plan, id,
                     entry->child_count > 0 && !entry->opened.bundle &&
                         (is_new || plan_tally(plan, id).lines > 0) &&
                         (entry->kind == NODE_FOLDER || entry->change != CHANGE_DELETE));
}

bool warn_arrives(const Plan *plan, EntryId id)
{
    const Entry *entry = plan_entry(plan, id);
    return entry->node[SIDE_NEW] != NO_NODE && entry->decision != DECISION_EXCLUDE &&
           !entry->decided.all_held && (entry->decided.listed || entry->change == CHANGE_ADD);
}

bool warn_is_new_object(const Plan *plan, EntryId id, const char *class_name)
{
    const Entry *entry = plan_entry(plan, id);
    return entry->compared.object && entry->kind == NODE_FILE &&
           (entry->change == CHANGE_ADD || entry->change == CHANGE_REPLACE) &&
           strcmp(plan_name(plan, entry->parent), class_name) == 0;
}

static void warn_of_idle_rules(const Plan *plan, const bool *explained, Warnings *warnings)
{
    for (size_t i = 0; i < plan->rules->list.count; i++) {
        const Rule *rule = plan->rules->list.items[i];
        /* Rejected content that has left the build is what the reviewer asked for. */
        const bool may_idle =
            rule->kind == RULE_REVIEWED ||
            (rule->kind == RULE_REJECT && (rule->content.kind != DIGEST_NONE || rule->at));
        if (rule->pattern.anchored && !may_idle && !plan->rule_matched[i] && !explained[i])
            array_push(warnings,
                       (Warning){NO_ENTRY, string_format("\"%s %s\" matches nothing; paths start "
                                                         "inside the trees, and letter case counts",
                                                         rule_kind_name(rule->kind), rule->text)});
    }
}

static bool warn_of_mass_delete(const Plan *plan, Warnings *warnings, Work *work, Error *error)
{
    size_t files = 0, deleted = 0;
    if (plan_tally(plan, ROOT_ENTRY).shipped[CHANGE_DELETE] < FEWEST_DELETES_TO_WARN)
        return true;
    for (EntryId id = ROOT_ENTRY; id < plan->entries.count; id++) {
        const Entry *entry = plan_entry(plan, id);
        if (entry->child_count > 0 && !work_advance(work, 0, 0, error))
            return false;
        if (entry->compared.member || entry->kind == NODE_FOLDER ||
            entry->node[SIDE_OLD] == NO_NODE)
            continue;
        files++;
        deleted += entry->change == CHANGE_DELETE && plan_ships(plan, id);
    }
    if (deleted >= FEWEST_DELETES_TO_WARN && deleted > files / 2) {
        char *text = string_format("most of the tree is deleted, %zu of its %zu files; is the new "
                                   "build complete?",
                                   deleted, files);
        array_push(warnings, (Warning){NO_ENTRY, text});
    }
    return true;
}

static void warn_of_stale(const Plan *plan, Warnings *warnings)
{
    if (plan_tally(plan, ROOT_ENTRY).stale == 0)
        return;
    for (EntryId id = ROOT_ENTRY; (id = plan_next_listed(plan, id)) != NO_ENTRY;) {
        const Rule *rule = plan_rule(plan, id), *mark = plan_mark_rule(plan, id);
        if (!plan_entry(plan, id)->decided.stale)
            continue;
        if (plan_entry(plan, id)->compared.object &&
            plan_entry(plan, plan_decided_entry(plan, id))->decided.stale)
            continue; /* its bundle has the warning */
        if (rule && rule->stale && rule->kind == RULE_HUNKS)
            warn_at(plan, id, warnings,
                    string_copy("stale: it changed after its hunks were chosen, so the whole file "
                                "is held back"));
        else if (rule && rule->stale)
            warn_at(plan, id, warnings,
                    string_format("stale: it changed after \"%s\" was decided, which still holds",
                                  rule_kind_name(rule->kind)));
        else
            warn_at(plan, id, warnings,
                    string_format("stale: it changed after it was %s",
                                  mark && mark->kind == RULE_REJECT ? "rejected" : "reviewed"));
    }
}

static int order_warnings(const void *left_item, const void *right_item, void *plan)
{
    const Warning *left = left_item, *right = right_item;
    return left->entry == right->entry ? strcmp(left->text, right->text)
                                       : plan_order(plan, left->entry, right->entry);
}

static void sort_by_path(const Plan *plan, Warning *items, size_t count)
{
    if (count > 1)
        qsort_r(items, count, sizeof *items, order_warnings, (void *)plan);
}

/* These need whole trees. */
static bool warn_of_trees(const Plan *plan, Warnings *warnings, Work *work, Error *error)
{
    warn_of_top_folders(plan, warnings);
    bool *explained = memory_zeroed(plan->rules->list.count, sizeof *explained);
    const bool ok = warn_of_reach(plan, warnings, explained, work, error);
    warn_of_idle_rules(plan, explained, warnings);
    free(explained);
    warn_of_losses(plan, warnings);
    warn_of_encodings(plan, warnings);
    return ok && warn_of_mass_delete(plan, warnings, work, error);
}

/* Moves those without an entry to the front, in their order, and gives their number. */
static size_t put_general_first(Warnings *warnings)
{
    size_t general = 0;
    for (size_t i = 0; i < warnings->count; i++) {
        const Warning warning = warnings->items[i];
        if (warning.entry != NO_ENTRY)
            continue;
        warnings->items[i] = warnings->items[general];
        warnings->items[general++] = warning;
    }
    return general;
}

bool warnings_find(const Plan *plan, Warnings *warnings, Work *work, Error *error)
{
    if (!plan->finished && !warn_of_trees(plan, warnings, work, error))
        return false;
    warn_of_stale(plan, warnings);
    if (!warn_of_names(plan, warnings, work, error) ||
        (plan_tally(plan, ROOT_ENTRY).held > 0 && !warn_of_holds(plan, warnings, work, error)))
        return false;
    const size_t general = put_general_first(warnings);
    if (general < warnings->count)
        sort_by_path(plan, warnings->items + general, warnings->count - general);
    sort_by_path(plan, warnings->notes.items, warnings->notes.count);
    return true;
}

void warnings_free(Warnings *warnings)
{
    for (size_t i = 0; i < warnings->count; i++)
        free(warnings->items[i].text);
    for (size_t i = 0; i < warnings->notes.count; i++)
        free(warnings->notes.items[i].text);
    array_free(&warnings->notes);
    array_free(&warnings->lacking);
    array_free(warnings);
}
