/* An update from its input to its commit. */
#include "player/install/update.h"

#include "core/base/memory.h"
#include "player/install/reach.h"
#include "player/install/transaction.h"

/* Until update_end, which must follow even a failure, `work` has the install's scratch space. */
static bool update_start(Update *update, const Install *install, const UpdateInput *input,
                         Work *work, Error *error)
{
    uint64_t available = 0;
    const bool ok = install_free_space(install, &available, error);
    *update = (Update){.install = install,
                       .input = input,
                       .work = work,
                       .index = actions_index(input->actions),
                       .beneath = beneath_for_threads(install->root, work)};
    update->steps = memory_zeroed(update->index.count, sizeof(PathStep));
    scratch_start(&update->scratch, install->root, install->path, available + input->freed_bytes);
    work->scratch = &update->scratch;
    return ok;
}

static void update_end(Update *update)
{
    for (size_t item = 0; item < update->index.count; item++)
        memory_free(update->steps[item].mismatch);
    memory_free(update->steps);
    notes_free(&update->cleared);
    notes_free(&update->remarks);
    array_free(&update->renames);
    arena_free(&update->spellings);
    update->work->scratch = NULL;
    scratch_end(&update->scratch);
    beneath_free_all(update->beneath);
    array_free(&update->index);
}

size_t update_action_number(const Update *update, const Action *action)
{
    return (size_t)(action - update->input->actions->items);
}

bool *update_wanted_outputs(const Update *update)
{
    bool *wanted = memory_zeroed(update->input->actions->count, sizeof *wanted);
    for (size_t item = 0; item < update->index.count; item++)
        if (update->steps[item].need == NEED_OUTPUT)
            wanted[update_action_number(update, update->index.items[item].creation)] = true;
    return wanted;
}

/* Windows renames no folder while a handle is open beneath it. */
static void let_go_of_install(Update *update)
{
    for (Beneath *each = update->beneath; each->root != NO_HANDLE; each++)
        beneath_close(each);
    scratch_clear(&update->scratch);
}

/* An install that is up to date is not written to at all, so it may even be read-only. */
static bool carry_out(Update *update, Journal *journal, ApplyReport *report, Error *error)
{
    const OutputSupply *outputs = &update->input->outputs;
    if (!update->has_changes)
        return true;
    if (outputs->prepare && !outputs->prepare(outputs->context, error))
        return false;
    Transaction transaction;
    bool ok = transaction_begin(update->install, &transaction, error) &&
              update_stage(update, transaction.slots.staged, error) &&
              update_make_journal(update, journal, report, error) &&
              work_advance(update->work, 0, 0, error);
    let_go_of_install(update);
    /* Windows moves nothing that is open, and the game may have been started meanwhile. */
    ok = ok &&
         (update->install->disk.is_native || reach_check_forward(update->install, journal, error));
    ok = ok && work_begin_commit(update->work, error);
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

bool update_run(const Install *install, const UpdateInput *input, const ApplyOptions *options,
                ApplyReport *report, Work *work, Error *error)
{
    Update update;
    Journal journal = {.old_version = input->old_version,
                       .new_version = input->new_version,
                       .keep_backup = options->keep_backup};
    const bool ok = update_start(&update, install, input, work, error) &&
                    update_check(&update, &report->notes, error) &&
                    (options->dry_run ? update_stage(&update, NO_HANDLE, error) &&
                                            update_make_journal(&update, &journal, report, error)
                                      : carry_out(&update, &journal, report, error));
    if (ok && report->written + report->removed > 0)
        note_absent_paths(&update, &report->notes);
    for (size_t i = 0; ok && i < update.remarks.count; i++)
        notes_add(&report->notes, "%s", update.remarks.items[i]);
    journal_free(&journal);
    update_end(&update);
    return ok;
}
