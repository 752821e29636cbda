#include "ui/model/session.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "io/path.h"
#include "patch/to_plan.h"
#include "plan/review.h"

/* As path_resolve, for a path whose folders need not exist either. */
static char *resolve_existing_part(const char *path, Error *error)
{
    char *part = string_copy(path), *real = NULL;
    for (char *slash; !(real = path_resolve(part, error)) && (slash = strrchr(part, '/'));)
        *slash = '\0';
    free(part);
    return real;
}

static bool check_outside(const Session *session, char *const trees[SIDE_COUNT], Error *error)
{
    char *real = session->default_review ? resolve_existing_part(session->review_path, error)
                                         : path_resolve(session->review_path, error);
    bool ok = real != NULL;
    for (Side side = 0; ok && side < SIDE_COUNT; side++)
        if (trees[side] && path_is_within(real, trees[side]))
            ok = error_set(error,
                           "%s: the review file is inside the %s, which is never written to; "
                           "name another with --review",
                           session->review_path,
                           side == SIDE_OLD     ? "old tree"
                           : session->read_only ? "patch"
                                                : "new tree");
    free(real);
    return ok;
}

static bool resolve_tree(const char *path, char **real, Error *error)
{
    *real = realpath(path, NULL);
    return *real || error_system(error, errno, "%s", path);
}

static bool locate_review(Session *session, const BrowserOptions *options, Error *error)
{
    char *trees[SIDE_COUNT] = {NULL, NULL};
    const char *newer = session->read_only ? options->patch_path : options->new_path;
    bool ok = (!options->old_path || resolve_tree(options->old_path, &trees[SIDE_OLD], error)) &&
              resolve_tree(newer, &trees[SIDE_NEW], error);
    /* A patch has one review, with or without its old tree. */
    const char *older = session->read_only ? "" : trees[SIDE_OLD];
    session->default_review = !options->review_path;
    if (ok)
        session->review_path = options->review_path
                                   ? string_copy(options->review_path)
                                   : review_default_path(older, trees[SIDE_NEW], error);
    ok = ok && session->review_path && check_outside(session, trees, error);
    free(trees[SIDE_OLD]);
    free(trees[SIDE_NEW]);
    return ok;
}

static const Rule *last_with_pattern(const RuleList *list, const char *text)
{
    for (size_t i = list->count; i-- > 0;)
        if (list->items[i]->kind != RULE_REVIEWED && strcmp(list->items[i]->text, text) == 0)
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
    if (!locate_review(session, options, error))
        return false;
    if (!store_load(&session->store, session->review_path, &session->rules, error))
        return false;
    session->resumed = session->rules.list.count;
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
        return patch_to_plan(options->patch_path, options->old_path, &session->plan,
                             &session->mismatches, work, error);
    return plan_compare(options->old_path, options->new_path, &session->plan, work, error);
}

bool session_compare(Session *session, const BrowserOptions *options, Work *work, Error *error)
{
    if (!make_plan(session, options, work, error) ||
        !plan_decide(session->plan, &session->rules, work, error) ||
        !plan_find_stale(session->plan, &session->rules, work, error))
        return false;
    fill_build_options(session);
    return true;
}

bool session_compare_again(Session *session, Plan **plan, Work *work, Error *error)
{
    Tree *const *trees = session->plan->tree;
    /* Undo and redo can bring back any rule, so all are checked. */
    Rules every = {.list = session->rules.made};
    *plan = NULL;
    if (plan_compare(trees[SIDE_OLD]->path, trees[SIDE_NEW]->path, plan, work, error) &&
        plan_decide(*plan, &every, work, error) && plan_find_stale(*plan, &every, work, error) &&
        plan_decide(*plan, &session->rules, work, error))
        return true;
    plan_free(*plan);
    *plan = NULL;
    return false;
}

static void move_steps(Steps *steps, const Plan *plan, const EntryId *map)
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
    session->revised.count = 0;
}

static void forget_steps(Steps *steps)
{
    for (size_t i = 0; i < steps->count; i++)
        array_free(&steps->items[i].list);
    array_free(steps);
}

void session_free(Session *session)
{
    plan_free(session->plan);
    forget_steps(&session->undo);
    forget_steps(&session->redo);
    array_free(&session->revised);
    rules_free(&session->rules);
    free(session->review_path);
    notes_free(&session->forks);
    notes_free(&session->written);
    notes_free(&session->mismatches);
    arena_free(&session->strings);
}

static void follow_fork(Session *session, char *fork)
{
    notes_add(
        &session->forks,
        "%s was changed from outside, and is left as it is. The decisions made here are in %s",
        session->review_path, fork);
    free(session->review_path);
    session->review_path = fork;
}

Saving session_begin_save(Session *session)
{
    Saving saving = {session->review_path, session->default_review, .store = session->store};
    review_render(&session->rules, &saving.text);
    session->unsaved = false;
    return saving;
}

bool saving_write(Saving *saving, Error *error)
{
    const char *path = saving->path;
    char *folder = string_copy_bytes(path, (size_t)(path_leaf(path) - path));
    const bool ok = (!saving->makes_folder || path_make_folders(folder, error)) &&
                    store_save(&saving->store, path, &saving->text, &saving->fork, error);
    free(folder);
    return ok || error_prefix(error, "decisions are not saved");
}

void session_end_save(Session *session, Saving *saving, bool written)
{
    session->store = saving->store;
    session->unsaved |= !written;
    if (saving->fork)
        follow_fork(session, saving->fork);
    buffer_free(&saving->text);
}

static void save_now(Session *session, Notes *notes)
{
    Error error;
    Saving saving = session_begin_save(session);
    const bool written = saving_write(&saving, &error);
    session_end_save(session, &saving, written);
    if (!written)
        notes_add(notes, "%s", error.message);
}

void session_save_last(Session *session, Notes *notes)
{
    if (session->review_path && store_is_outdated(&session->store, session->review_path)) {
        /* What was saved earlier may be gone from the file. */
        session->unsaved |= session->store.written;
        if (!session->unsaved)
            notes_add(notes, "%s was changed from outside: its rules are not those that were shown",
                      session->review_path);
    }
    if (session->unsaved)
        save_now(session, notes);
    for (size_t i = 0; i < session->forks.count; i++)
        notes_add(notes, "%s", session->forks.items[i]);
}

void session_begin_step(Session *session, EntryId entry)
{
    Step step = {.trailer = session->rules.trailer, .entry = entry};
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

static EntryId take_step(Session *session, Steps *from, Steps *to)
{
    if (from->count == 0)
        return NO_ENTRY;
    const Step step = from->items[--from->count];
    array_push(to, (Step){session->rules.list, session->rules.trailer, step.entry});
    session->rules.list = step.list;
    session->rules.trailer = step.trailer;
    session->unsaved = true;
    return step.entry;
}

EntryId session_undo(Session *session)
{
    return take_step(session, &session->undo, &session->redo);
}

EntryId session_redo(Session *session)
{
    return take_step(session, &session->redo, &session->undo);
}

static void add_option(Notes *words, const char *name, const char *value)
{
    notes_add(words, "--%s", name);
    if (value)
        notes_add(words, "%s", value);
}

/* Rules that could not be saved are spelled out, so that they are not lost. */
static void replay_rules(const Session *session, Notes *words)
{
    if (!session->unsaved && access(session->review_path, F_OK) == 0)
        add_option(words, "review", session->review_path);
    for (size_t i = 0; session->unsaved && i < session->rules.list.count; i++) {
        const Rule *rule = session->rules.list.items[i];
        if (rule->kind != RULE_REVIEWED)
            add_option(words, rule_kind_name(rule->kind), rule->text);
    }
}

void session_replay(const Session *session, Notes *words)
{
    const BuildOptions *build = &session->build;
    notes_add(words, "shipdiff");
    notes_add(words, "build");
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const char *path = session->plan->tree[side]->path;
        notes_add(words, "%s%s", path[0] == '-' ? "./" : "", path);
    }
    notes_add(words, "-o");
    notes_add(words, "%s", build->output);
    replay_rules(session, words);
    if (strcmp(build->old_version, build_default_version(session->plan, SIDE_OLD)) != 0)
        add_option(words, "old-version", build->old_version);
    if (strcmp(build->new_version, build_default_version(session->plan, SIDE_NEW)) != 0)
        add_option(words, "new-version", build->new_version);
    if (build->shipped)
        add_option(words, "shipped", build->shipped);
    if (build->form != FORM_FOLDER)
        add_option(words, build->form == FORM_COMPACT_MAX ? "compact=max" : "compact", NULL);
    if (build->members)
        add_option(words, "members", NULL);
    if (build->no_recompress)
        add_option(words, "no-recompress", NULL);
    if (build->signer)
        add_option(words, "sign", build->signer->path);
    if (build->strict)
        add_option(words, "strict", NULL);
    if (build->overwrite || session->written.count > 0)
        add_option(words, "overwrite", NULL);
}
