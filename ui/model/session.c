#include "ui/model/session.h"

#include <string.h>

#include "studio/show/to_plan.h"

static const Rule *last_with_pattern(const RuleList *list, const char *text)
{
    for (size_t i = list->count; i-- > 0;)
        if (!rule_is_mark(list->items[i]) && strcmp(list->items[i]->text, text) == 0)
            return list->items[i];
    return NULL;
}

/*
 * Flags that an earlier run appended are not appended again, where they would override what was
 * decided since. After the first new one all are, because their order matters.
 */
static bool append_flag_rules(Session *session, const RuleList *flags, Error *error)
{
    for (size_t i = 0; i < flags->count; i++) {
        const Rule *flag = flags->items[i];
        const Rule *saved = last_with_pattern(&session->rules.list, flag->text);
        if (last_with_pattern(flags, flag->text) != flag ||
            (!session->unsaved && saved && saved->kind == flag->kind))
            continue;
        if (!rules_add(&session->rules, flag->kind, flag->text, error))
            return false;
        session->unsaved = true;
    }
    return true;
}

bool session_open(Session *session, const BrowserOptions *options, Error *error)
{
    session->build = options->build;
    session->read_only = options->patch_path != NULL;
    if (!review_file_open(&session->file, options, &session->rules, error))
        return false;
    session->resumed = session->rules.list.count;
    if (session->resumed == 0 && session->file.old_path)
        earlier_find(session->file.old_path, session->file.new_path, &session->earlier);
    return !options->flag_rules || append_flag_rules(session, &options->flag_rules->list, error);
}

static void fill_build_options(Session *session)
{
    BuildOptions *build = &session->build;
    if (!build->old_version)
        build->old_version =
            arena_copy(&session->strings, build_default_version(session->plan, SIDE_OLD));
    if (!build->new_version)
        build->new_version =
            arena_copy(&session->strings, build_default_version(session->plan, SIDE_NEW));
    if (build->output)
        return;
    char *name = string_format("patch-%s-to-%s", build->old_version, build->new_version);
    for (char *slash; (slash = strchr(name, '/'));)
        *slash = '-';
    build->output = arena_copy(&session->strings, name);
    free(name);
}

static bool make_plan(Session *session, const BrowserOptions *options, Work *work, Error *error)
{
    if (session->read_only)
        return patch_to_plan(options->patch_path, options->key_path, options->old_path,
                             options->reading, &session->plan, &session->mismatches, work, error);
    return plan_compare(options->old_path, options->new_path, options->reading, &session->plan,
                        work, error);
}

static bool compare_candidate(const char *path, Plan *plan, Since **since, Work *work, Error *error)
{
    since_free(*since);
    *since = NULL;
    return !path ||
           (since_compare(path, plan, since, work, error) && since_mark(*since, plan, work, error));
}

bool session_compare(Session *session, const BrowserOptions *options, Work *work, Error *error)
{
    if (!make_plan(session, options, work, error) ||
        !plan_decide(session->plan, &session->rules, work, error) ||
        !plan_find_stale(session->plan, &session->rules, work, error))
        return false;
    fill_build_options(session);
    return compare_candidate(options->since, session->plan, &session->since, work, error);
}

bool session_compare_again(Session *session, Plan **plan, Work *work, Error *error)
{
    Tree *const *trees = session->plan->tree;
    /* Undo and redo can bring back any rule, so all are checked. */
    Rules every = {.list = session->rules.made};
    *plan = NULL;
    if (plan_compare(trees[SIDE_OLD]->path, trees[SIDE_NEW]->path, trees[SIDE_NEW]->reading, plan,
                     work, error) &&
        plan_decide(*plan, &every, work, error) && plan_find_stale(*plan, &every, work, error) &&
        plan_decide(*plan, &session->rules, work, error) &&
        compare_candidate(session->since ? session->since->plan->tree[SIDE_OLD]->path : NULL, *plan,
                          &session->next_since, work, error))
        return true;
    plan_free(*plan);
    *plan = NULL;
    return false;
}

static void move_steps(UndoStack *steps, const Plan *plan, const EntryId *map)
{
    for (size_t i = 0; i < steps->count; i++) {
        EntryId entry = steps->items[i].entry;
        while (map[entry] == NO_ENTRY)
            entry = plan_entry(plan, entry)->parent;
        steps->items[i].entry = map[entry];
    }
}

void session_adopt(Session *session, Plan *plan, const EntryId *map)
{
    move_steps(&session->undo, session->plan, map);
    move_steps(&session->redo, session->plan, map);
    plan_free(session->plan);
    session->plan = plan;
    since_free(session->since);
    session->since = session->next_since;
    session->next_since = NULL;
    session->revised.count = 0;
}

static void forget_steps(UndoStack *steps)
{
    for (size_t i = 0; i < steps->count; i++)
        array_free(&steps->items[i].list);
    array_free(steps);
}

void session_free(Session *session)
{
    since_free(session->since);
    since_free(session->next_since);
    plan_free(session->plan);
    forget_steps(&session->undo);
    forget_steps(&session->redo);
    array_free(&session->revised);
    rules_free(&session->rules);
    review_file_free(&session->file);
    earlier_free(&session->earlier);
    notes_free(&session->written);
    notes_free(&session->published);
    notes_free(&session->mismatches);
    array_free(&session->required);
    arena_free(&session->strings);
}

bool session_require(Session *session, const char *text, Error *error)
{
    Pattern pattern = {0};
    if (*text && !pattern_parse(text, &pattern, error))
        return error_prefix(error, "%s", text);
    pattern_free(&pattern);
    RequiredPatterns *patterns = &session->build.required;
    for (size_t i = session->required.count; i < patterns->count; i++)
        array_push(&session->required, patterns->items[i]);
    if (*text)
        array_push(&session->required, arena_copy(&session->strings, text));
    else
        session->required.count = 0;
    *patterns = (RequiredPatterns){session->required.items, session->required.count};
    return true;
}

void session_begin_step(Session *session, EntryId entry)
{
    UndoStep step = {.trailer = session->rules.trailer, .entry = entry};
    for (size_t i = 0; i < session->rules.list.count; i++)
        array_push(&step.list, session->rules.list.items[i]);
    array_push(&session->undo, step);
    forget_steps(&session->redo);
    session->unsaved = true;
}

bool session_decide(Session *session, Error *error)
{
    return plan_revise(session->plan, &session->revised, NULL, error);
}

static EntryId take_step(Session *session, UndoStack *from, UndoStack *to)
{
    if (from->count == 0)
        return NO_ENTRY;
    const UndoStep step = from->items[--from->count];
    array_push(to, (UndoStep){.list = session->rules.list,
                              .trailer = session->rules.trailer,
                              .entry = step.entry});
    session->rules.list = step.list;
    session->rules.trailer = step.trailer;
    session->unsaved = true;
    return step.entry;
}

EntryId session_undo(Session *session)
{
    return take_step(session, &session->undo, &session->redo);
}

void session_drop_step(Session *session)
{
    session_undo(session);
    forget_steps(&session->redo);
}

EntryId session_redo(Session *session)
{
    return take_step(session, &session->redo, &session->undo);
}
