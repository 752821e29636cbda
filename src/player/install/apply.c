#include "player/install/apply.h"

#include "player/install/transaction.h"
#include "player/install/update.h"

void apply_report_versions(ApplyReport *report, const char *old_version, const char *new_version)
{
    free(report->old_version);
    free(report->new_version);
    report->old_version = string_copy(old_version);
    report->new_version = string_copy(new_version);
}

void apply_report_free(ApplyReport *report)
{
    free(report->old_version);
    free(report->new_version);
    notes_free(&report->notes);
}

bool update_start(Update *update, const Install *install, const Patch *patch, Work *work,
                  Error *error)
{
    uint64_t available = 0;
    const bool ok = install_free_space(install, &available, error);
    *update = (Update){.install = install,
                       .patch = patch,
                       .work = work,
                       .beneath = beneath_for_threads(install->root, work)};
    scratch_start(&update->scratch, install->root, install->path, available);
    work->scratch = &update->scratch;
    return ok;
}

void update_index_script(Update *update)
{
    update->index = script_index(&update->patch->script);
    update->steps = memory_zeroed(update->index.count, sizeof(PathStep));
}

void update_free(Update *update)
{
    for (size_t item = 0; item < update->index.count; item++)
        free(update->steps[item].mismatch);
    free(update->steps);
    free(update->absent_members);
    notes_free(&update->cleared);
    notes_free(&update->remarks);
    array_free(&update->renames);
    arena_free(&update->spellings);
    update->work->scratch = NULL;
    scratch_end(&update->scratch);
    beneath_free_all(update->beneath);
    array_free(&update->index);
}

/* An install that is up to date is not written to at all, so it may even be read-only. */
static bool carry_out(Update *update, Journal *journal, ApplyReport *report, Error *error)
{
    if (!update->has_changes)
        return true;
    Transaction transaction;
    bool ok = transaction_begin(update->install, &transaction, error) &&
              update_stage(update, transaction.slots.staged, error) &&
              update_make_journal(update, journal, report, error) &&
              work_advance(update->work, 0, 0, error);
    scratch_clear(&update->scratch);
    work_begin(update->work, "committing", 0, 0);
    if (ok && report->written + report->removed > 0)
        ok = transaction_commit(&transaction, journal, &report->notes, error);
    transaction_end(&transaction);
    return ok;
}

/* An action that checks nothing goes ahead without its file, but that is most likely a typo. */
static void note_absent_paths(const Update *update, Notes *notes)
{
    for (size_t item = 0; item < update->index.count; item++) {
        const PathActions *named = &update->index.items[item];
        const Action *action = named->creation ? named->creation : named->removal;
        const SeenKind seen = update->steps[item].seen.kind;
        if ((seen != SEEN_NOTHING && seen != SEEN_BLOCKED) || action->forced ||
            action->old_hash.kind != DIGEST_NONE || action->old_target)
            continue;
        if (action->kind == ACTION_REPLACE)
            notes_add(notes, "line %u: there is no %s to replace, so it is added", action->line,
                      action->path);
        else if (action->kind == ACTION_DELETE)
            notes_add(notes, "line %u: there is no %s to delete", action->line, action->path);
    }
}

static bool apply_to_install(const Patch *patch, const Install *install,
                             const ApplyOptions *options, ApplyReport *report, Work *work,
                             Error *error)
{
    const Script *script = &patch->script;
    Update update;
    bool ok = update_start(&update, install, patch, work, error);
    Journal journal = {.old_version = script->old_version,
                       .new_version = script->new_version,
                       .keep_backup = options->keep_backup};
    update_index_script(&update);
    update.absent_members = memory_zeroed(script->members.count, sizeof(bool));
    apply_report_versions(report, script->old_version, script->new_version);
    ok = ok && update_check(&update, &report->notes, error) &&
         (options->dry_run ? update_stage(&update, NO_HANDLE, error) &&
                                 update_make_journal(&update, &journal, report, error)
                           : carry_out(&update, &journal, report, error));
    if (ok && !patch->compact && report->written + report->removed > 0)
        note_absent_paths(&update, &report->notes);
    if (ok)
        script_note_absent_members(script, update.absent_members, &report->notes);
    for (size_t i = 0; ok && i < update.remarks.count; i++)
        notes_add(&report->notes, "%s", update.remarks.items[i]);
    journal_free(&journal);
    update_free(&update);
    return ok;
}

static bool check_settled(const Install *install, Error *error)
{
    bool pending = false;
    return transaction_is_pending(install, &pending, error) &&
           (!pending ||
            error_set(error,
                      "%s: an update was interrupted; run `shipdiff recover` before a dry run",
                      install->path));
}

static bool open_patch(const char *path, const char *key_path, Patch **patch, Work *work,
                       Error *error)
{
    PublicKey key;
    return (!key_path || public_key_load(key_path, &key, error)) &&
           patch_open(path, key_path ? &key : NULL, patch, work, error);
}

bool apply_patch(const char *patch_path, const char *install_path, const ApplyOptions *options,
                 ApplyReport *report, Work *work, Error *error)
{
    Install install;
    Patch *patch = NULL;
    const bool ok = install_lock(install_path, &install, error) &&
                    (options->dry_run ? check_settled(&install, error)
                                      : transaction_settle(&install, false, report, error)) &&
                    open_patch(patch_path, options->key_path, &patch, work, error) &&
                    apply_to_install(patch, &install, options, report, work, error);
    patch_free(patch);
    install_unlock(&install);
    return ok;
}

bool apply_recover(const char *install_path, ApplyReport *report, Error *error)
{
    Install install;
    const bool ok = install_lock(install_path, &install, error) &&
                    transaction_settle(&install, false, report, error);
    install_unlock(&install);
    return ok;
}
