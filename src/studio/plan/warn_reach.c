/* Exclude rules that stop at a package which ships: a refused one, a bundle, or an unknown one. */
#include <string.h>

#include "studio/formats/formats.h"
#include "studio/plan/stages.h"
#include "studio/plan/warning_checks.h"

/* A rule that would decide members if it could reach them. */
typedef struct {
    const Rule *rule;
    size_t index; /* in the list */
    bool spells;  /* the package's path */
    char *found;  /* the first name inside that it would hold back */
} Reach;

/* One package, and the rules that lead into it. */
typedef struct {
    const Plan *plan;
    EntryId package;
    Work *work;
    PathParts path; /* the package's, and then those of the name being tried */
    size_t depth;   /* how many are the package's */
    Buffer name;
    ARRAY(Reach) reaches;
} Search;

static bool holds_back(const Rule *rule)
{
    return rule->kind == RULE_EXCLUDE || rule->kind == RULE_HUNKS;
}

static void append_parts(const Plan *plan, EntryId id, PathParts *path)
{
    if (id == ROOT_ENTRY)
        return;
    append_parts(plan, plan_entry(plan, id)->parent, path);
    array_push(path, plan_name(plan, id));
}

static bool spells_path(const Pattern *pattern, const PathParts *path)
{
    if (!pattern->anchored || pattern->segments.count < path->count)
        return false;
    for (size_t i = 0; i < path->count; i++)
        if (pattern->segments.items[i].kind != SEGMENT_LITERAL ||
            strcmp(pattern->segments.items[i].text, path->items[i]) != 0)
            return false;
    return pattern->segments.count > path->count;
}

/* Such as "data.zip/", which would have matched if the package had opened. */
static bool names_as_container(const Search *search, const Pattern *pattern)
{
    return plan_entry(search->plan, search->package)->opened.refused && pattern->containers_only &&
           pattern_covers(pattern, &search->path, true) &&
           !pattern_covers(pattern, &search->path, false);
}

/* The last match wins, so rules before the package's own could decide nothing. */
static bool gather_reaches(Search *search)
{
    const Plan *plan = search->plan;
    const Entry *entry = plan_entry(plan, search->package);
    bool excludes = false;
    for (size_t i = plan_rule_place(plan, search->package); i < plan->rules->list.count; i++) {
        const Rule *rule = plan->rules->list.items[i];
        const Pattern *pattern = &rule->pattern;
        if (rule->kind == RULE_KEEP || rule_is_mark(rule) ||
            (entry->decision == DECISION_KEEP && !pattern->exact))
            continue;
        const bool spells =
            spells_path(pattern, &search->path) || names_as_container(search, pattern);
        if (spells || ((entry->opened.refused || entry->opened.bundle) &&
                       pattern_leads_into(pattern, &search->path))) {
            array_push(&search->reaches, (Reach){.rule = rule, .index = i, .spells = spells});
            excludes |= holds_back(rule);
        }
    }
    return excludes;
}

/* Splits as an unzipper on any system might. False if the name has no parts. */
static bool split_name(Search *search, const char *name, size_t size)
{
    buffer_truncate(&search->name, 0);
    buffer_append(&search->name, name, size);
    search->path.count = search->depth;
    for (char *rest = (char *)search->name.bytes; rest;) {
        const char *part = strsep(&rest, "/\\");
        if (*part && strcmp(part, ".") != 0)
            array_push(&search->path, part);
    }
    return search->path.count > search->depth;
}

static bool try_name(void *context, const char *name, size_t size, Error *error)
{
    Search *search = context;
    if (size == 0 || !split_name(search, name, size))
        return true;
    for (size_t i = search->reaches.count; i-- > 0;) {
        Reach *reach = &search->reaches.items[i];
        if (!pattern_covers(&reach->rule->pattern, &search->path, name[size - 1] == '/'))
            continue;
        if (!reach->found)
            reach->found = string_copy_bytes(name, size);
        break;
    }
    return work_advance(search->work, 0, 0, error);
}

static bool try_directory(Search *search, Error *error)
{
    Source *content = NULL;
    const bool ok = plan_open_content(search->plan, search->package, SIDE_NEW, &content, error) &&
                    package_list_names(content, search->plan->tree[SIDE_NEW]->reading,
                                       (NameVisitor){try_name, search}, search->work, error);
    source_release(content);
    return ok || error->kind == ERROR_FORMAT;
}

/* No rule holds back what did not change, so only the other objects count. */
static bool try_objects(Search *search, Error *error)
{
    const Plan *plan = search->plan;
    const EntryId end = plan_next(plan, search->package, false);
    const NodeId bundle = plan_entry(plan, search->package)->node[SIDE_NEW];
    Buffer name = {0};
    bool ok = true;
    for (EntryId id = search->package; ok && (id = plan_next(plan, id, true)) != end;) {
        const Entry *entry = plan_entry(plan, id);
        if (entry->change == CHANGE_NONE || entry->node[SIDE_NEW] == NO_NODE)
            continue;
        buffer_truncate(&name, 0);
        tree_path(plan->tree[SIDE_NEW], bundle, entry->node[SIDE_NEW], &name);
        ok = try_name(search, buffer_text(&name), name.size, error);
    }
    buffer_free(&name);
    return ok;
}

static char *describe(const Reach *reach, bool is_bundle)
{
    const char *how = is_bundle ? "whole, as a Unity bundle does" : "unopened";
    if (reach->found)
        return string_format("ships %s, so \"exclude %s\" cannot hold back its %.200s", how,
                             reach->rule->text, reach->found);
    return string_format("ships %s, so \"%s %s\" cannot reach into it", how,
                         rule_kind_name(reach->rule->kind), reach->rule->text);
}

/* A bundle's names are all known, and a rule that spells its path does reach them. */
static void report(const Search *search, Warnings *warnings, bool *explained)
{
    const bool is_bundle = plan_entry(search->plan, search->package)->opened.bundle;
    const Reach *unsure = NULL;
    size_t unsure_count = 0;
    for (size_t i = 0; i < search->reaches.count; i++) {
        const Reach *reach = &search->reaches.items[i];
        if (!holds_back(reach->rule) || (is_bundle && (reach->spells || !reach->found)))
            continue;
        if (reach->spells || reach->found) {
            warn_at(search->plan, search->package, warnings, describe(reach, is_bundle));
            explained[reach->index] = true;
        } else if (unsure_count++ == 0) {
            unsure = reach;
        }
    }
    if (!unsure)
        return;
    char *others = string_format(" and %zu more", unsure_count - 1);
    warn_note_at(search->plan, search->package, warnings,
                 string_format("ships unopened, so \"exclude %s\"%s cannot reach into it",
                               unsure->rule->text, unsure_count > 1 ? others : ""));
    free(others);
}

static bool check_package(Search *search, Warnings *warnings, bool *explained, Error *error)
{
    const Entry *entry = plan_entry(search->plan, search->package);
    append_parts(search->plan, search->package, &search->path);
    search->depth = search->path.count;
    bool ok = true;
    if (gather_reaches(search)) {
        ok = entry->opened.bundle ? try_objects(search, error)
                                  : !entry->opened.refused || try_directory(search, error);
        report(search, warnings, explained);
    }
    for (size_t i = 0; i < search->reaches.count; i++)
        free(search->reaches.items[i].found);
    array_free(&search->reaches);
    array_free(&search->path);
    buffer_free(&search->name);
    return ok && work_advance(search->work, 0, 0, error);
}

/* A rule that spells a path through a file takes that for a package, of whatever format. */
static void mark_spelled_file(const Plan *plan, const Pattern *pattern, bool *spelled)
{
    EntryId id = ROOT_ENTRY;
    for (size_t i = 0; id != NO_ENTRY && i + 1 < pattern->segments.count; i++) {
        const PatternSegment *segment = &pattern->segments.items[i];
        if (segment->kind != SEGMENT_LITERAL)
            return;
        const EntryId folder = plan_child(plan, id, segment->text, true);
        id = folder != NO_ENTRY ? folder : plan_child(plan, id, segment->text, false);
        if (id != NO_ENTRY && plan_entry(plan, id)->kind == NODE_FILE)
            spelled[id] = plan_entry(plan, id)->package == PACKAGE_NO;
    }
}

static bool ships_changed(const Plan *plan, EntryId id)
{
    return entry_brings_content(plan_entry(plan, id)) && warn_arrives(plan, id);
}

EntryId warnings_find_unreached(const Plan *plan, const Pattern *pattern)
{
    PathParts path = {0};
    EntryId found = NO_ENTRY;
    for (EntryId id = 0; found == NO_ENTRY && id < plan->entries.count; id++) {
        const Entry *entry = plan_entry(plan, id);
        if (!(entry->opened.refused || entry->opened.bundle) || !ships_changed(plan, id))
            continue;
        path.count = 0;
        append_parts(plan, id, &path);
        if (pattern_leads_into(pattern, &path) &&
            !(entry->opened.bundle && spells_path(pattern, &path)))
            found = id;
    }
    array_free(&path);
    return found;
}

bool warn_of_reach(const Plan *plan, Warnings *warnings, bool *explained, Work *work, Error *error)
{
    bool *spelled = memory_zeroed(plan->entries.count, sizeof *spelled);
    bool excludes = false, ok = true;
    for (size_t i = 0; i < plan->rules->list.count; i++) {
        const Rule *rule = plan->rules->list.items[i];
        if (holds_back(rule) && !plan->rule_matched[i])
            mark_spelled_file(plan, &rule->pattern, spelled);
        excludes |= holds_back(rule);
    }
    for (EntryId id = 0; ok && excludes && id < plan->entries.count; id++) {
        const Entry *entry = plan_entry(plan, id);
        if ((entry->opened.refused || entry->opened.bundle || spelled[id]) &&
            ships_changed(plan, id))
            ok = check_package(&(Search){.plan = plan, .package = id, .work = work}, warnings,
                               explained, error);
    }
    free(spelled);
    return ok;
}
