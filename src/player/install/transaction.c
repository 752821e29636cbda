#include "player/install/transaction.h"

#include <errno.h>

#include "core/base/memory.h"
#include "core/io/path.h"
#include "core/io/scratch.h"
#include "core/os/access.h"
#include "player/install/record.h"
#include "player/install/running.h"

#define APPLY "apply"
#define UNDO "undo"
#define DONE "done"
#define KEPT "kept"
#define BACKUP "backup"
#define JOURNAL "journal.xml"
#define JOURNAL_DRAFT "journal.draft"

static bool fail(const Transaction *transaction, const char *name, Error *error)
{
    return error_system(error, errno, "%s/" PATH_STATE_FOLDER "/%s", transaction->install->path,
                        name);
}

static void close_folder(Handle *folder)
{
    os_close(*folder);
    *folder = NO_HANDLE;
}

static void close_update(Transaction *transaction)
{
    close_folder(&transaction->slots.staged);
    close_folder(&transaction->slots.saved);
    close_folder(&transaction->folder);
}

static Transaction unopened(const Install *install)
{
    return (Transaction){.install = install,
                         .state = NO_HANDLE,
                         .folder = NO_HANDLE,
                         .slots = {NO_HANDLE, NO_HANDLE}};
}

/* Leaves `state` at NO_HANDLE if there is none. */
static bool open_state(const Install *install, Transaction *transaction, Error *error)
{
    *transaction = unopened(install);
    transaction->state = os_open_folder(install->root, PATH_STATE_FOLDER, OS_STOP_AT_LINK);
    return transaction->state != NO_HANDLE || errno == ENOENT || fail(transaction, "", error);
}

static bool exists_in(const Transaction *transaction, Handle folder, const char *name,
                      bool *present, Error *error)
{
    OsStatus status;
    *present = folder != NO_HANDLE && os_status(folder, name, OS_STOP_AT_LINK, &status);
    return *present || folder == NO_HANDLE || errno == ENOENT || fail(transaction, name, error);
}

static bool exists(const Transaction *transaction, const char *name, bool *present, Error *error)
{
    return exists_in(transaction, transaction->state, name, present, error);
}

/* Looks for an update's folder, and for the journal in it. */
static bool find_update(const Transaction *transaction, const char *name, bool *present,
                        bool *has_journal, Error *error)
{
    if (!exists(transaction, name, present, error))
        return false;
    const Handle folder = *present ? os_enter_folder(transaction->state, name) : NO_HANDLE;
    const bool ok = (folder != NO_HANDLE || !*present || fail(transaction, name, error)) &&
                    exists_in(transaction, folder, JOURNAL, has_journal, error);
    os_close(folder);
    return ok;
}

static bool open_update(Transaction *transaction, const char *name, Error *error)
{
    return ((transaction->folder = os_open_folder(transaction->state, name, OS_STOP_AT_LINK)) !=
                NO_HANDLE &&
            (transaction->slots.staged =
                 os_open_folder(transaction->folder, SLOTS_STAGED, OS_STOP_AT_LINK)) != NO_HANDLE &&
            (transaction->slots.saved =
                 os_open_folder(transaction->folder, SLOTS_SAVED, OS_STOP_AT_LINK)) != NO_HANDLE &&
            running_finish_move(transaction->folder)) ||
           fail(transaction, name, error);
}

static bool load_update(Transaction *transaction, const char *name, Journal *journal,
                        ApplyReport *report, Error *error)
{
    char *path =
        string_format("%s/" PATH_STATE_FOLDER "/%s/" JOURNAL, transaction->install->path, name);
    Source *source = NULL;
    const bool ok = open_update(transaction, name, error) &&
                    source_open_at(transaction->folder, JOURNAL, path, &source, error) &&
                    journal_read(source, journal, error);
    if (ok)
        apply_report_versions(report, journal->old_version, journal->new_version);
    source_release(source);
    memory_free(path);
    return ok;
}

/* Windows renames no folder while something in it is open. */
static bool rename_update(Transaction *transaction, const char *from, const char *to, Error *error)
{
    close_update(transaction);
    const Handle state = transaction->state;
    return ((!transaction->install->disk.pins_running_programs ||
             running_move_out(state, from, RUNNING_LEAVE_COPY)) &&
            os_rename(state, from, state, to)) ||
           fail(transaction, from, error);
}

static bool begin_undo(Transaction *transaction, const char *name, Error *error)
{
    return rename_update(transaction, name, UNDO, error) && open_update(transaction, UNDO, error);
}

static bool sync_folder(const Transaction *transaction, Handle folder, Error *error)
{
    return os_sync(folder) || fail(transaction, "", error);
}

static bool remove_update(const Transaction *transaction, const char *name, Error *error)
{
    return path_remove_tree(transaction->state, name, error) ||
           (error->system_code == ETXTBSY &&
            running_move_out(transaction->state, name, RUNNING_LEAVE_NOTHING) &&
            path_remove_tree(transaction->state, name, error)) ||
           error_prefix(error, "%s/" PATH_STATE_FOLDER, transaction->install->path);
}

/* Removes what no journal needs any more. What ended an update is synced before its files go. */
static bool tidy(Transaction *transaction, Error *error)
{
    bool done = false, kept = false;
    close_update(transaction);
    if (transaction->state == NO_HANDLE)
        return true;
    if (!exists(transaction, DONE, &done, error) || !exists(transaction, KEPT, &kept, error) ||
        !sync_folder(transaction, transaction->state, error))
        return false;
    if ((done || kept) && (!remove_update(transaction, BACKUP, error) ||
                           !sync_folder(transaction, transaction->state, error)))
        return false;
    if ((kept && !rename_update(transaction, KEPT, BACKUP, error)) ||
        !remove_update(transaction, DONE, error) || !remove_update(transaction, APPLY, error) ||
        !remove_update(transaction, UNDO, error) ||
        !remove_update(transaction, SCRATCH_FOLDER, error))
        return false;
    close_folder(&transaction->state);
    return os_remove_folder(transaction->install->root, PATH_STATE_FOLDER) || errno == ENOTEMPTY ||
           fail(transaction, "", error);
}

/* The install is whole by now, so leftovers are worth a note, but are no failure. */
static void note_leftovers(Notes *notes, const Error *cause)
{
    notes_add(notes, "%s; `recover` removes the files that are left there", cause->message);
}

static void tidy_or_note(Transaction *transaction, Notes *notes)
{
    Error error;
    if (!tidy(transaction, &error))
        note_leftovers(notes, &error);
}

static bool run_undo(Transaction *transaction, const Journal *journal, Notes *notes, Error *error)
{
    if (!sync_folder(transaction, transaction->state, error) ||
        !swap_back(transaction->install, journal, transaction->slots, error) ||
        (!os_remove_file(transaction->folder, JOURNAL) && !fail(transaction, UNDO, error)))
        return error_prefix(error,
                            "the update is half undone; once this is mended, run `recover` on %s",
                            transaction->install->path);
    Error unsynced;
    if (sync_folder(transaction, transaction->folder, &unsynced))
        tidy_or_note(transaction, notes);
    else
        note_leftovers(notes, &unsynced);
    return true;
}

/* Undoes an update that failed after its commit point. `error` holds the cause. */
static bool give_up(Transaction *transaction, const Journal *journal, Notes *notes, Error *error)
{
    Error second;
    if (begin_undo(transaction, APPLY, &second) && run_undo(transaction, journal, notes, &second))
        return error_prefix(error, "the update was rolled back");
    notes_add(notes, "%s", second.message);
    return error_prefix(error, "the update is half done; once this is mended, run `recover` on %s",
                        transaction->install->path);
}

static bool run_forward(Transaction *transaction, const Journal *journal, Notes *notes,
                        Error *error)
{
    if (!sync_folder(transaction, transaction->folder, error) ||
        !swap_forward(transaction->install, journal, transaction->slots, error) ||
        !rename_update(transaction, APPLY, journal->keep_backup ? KEPT : DONE, error))
        return give_up(transaction, journal, notes, error);
    tidy_or_note(transaction, notes);
    return true;
}

static bool make_update(const Transaction *transaction, Error *error)
{
    if (!os_make_folder(transaction->state, APPLY, 0700))
        return fail(transaction, APPLY, error);
    const Handle folder = os_enter_folder(transaction->state, APPLY);
    const bool ok = (folder != NO_HANDLE && os_make_folder(folder, SLOTS_STAGED, 0700) &&
                     os_make_folder(folder, SLOTS_SAVED, 0700)) ||
                    fail(transaction, APPLY, error);
    os_close(folder);
    return ok;
}

bool transaction_begin(const Install *install, Transaction *transaction, Error *error)
{
    *transaction = unopened(install);
    if (!os_make_folder(install->root, PATH_STATE_FOLDER, 0777) && errno != EEXIST)
        return fail(transaction, "", error);
    return open_state(install, transaction, error) && make_update(transaction, error) &&
           open_update(transaction, APPLY, error) &&
           (os_hand_down_nothing(transaction->slots.staged) || fail(transaction, APPLY, error));
}

static bool write_journal_draft(const Transaction *transaction, const Journal *journal,
                                Error *error)
{
    const Install *install = transaction->install;
    FileWriter writer;
    return file_create(&writer, transaction->folder, JOURNAL_DRAFT, 0600, install->path, error) &&
           file_close(&writer,
                      journal_write(journal, file_sink(&writer), error) &&
                          install_sync_file(install, &writer, error),
                      error);
}

/* The staged files, the journal's draft, and the folders on the way to them. */
static bool sync_before_commit(const Transaction *transaction, Error *error)
{
    const Install *install = transaction->install;
    return (install->disk.is_native || (sync_folder(transaction, install->root, error) &&
                                        sync_folder(transaction, transaction->state, error) &&
                                        sync_folder(transaction, transaction->folder, error))) &&
           swap_sync_slots(install, transaction->slots, error);
}

bool transaction_commit(Transaction *transaction, const Journal *journal, Notes *notes,
                        Error *error)
{
    if (!write_journal_draft(transaction, journal, error) ||
        !sync_before_commit(transaction, error) ||
        !record_forget_version(transaction->install, error))
        return false;
    if (!os_rename(transaction->folder, JOURNAL_DRAFT, transaction->folder, JOURNAL))
        return fail(transaction, APPLY, error);
    const bool ok = run_forward(transaction, journal, notes, error);
    close_folder(&transaction->state);
    return ok;
}

void transaction_end(Transaction *transaction)
{
    Error harmless; /* the next apply or recover discards what stays */
    (void)!tidy(transaction, &harmless);
    close_folder(&transaction->state);
}

typedef struct {
    bool apply, undo, done, kept, backup, scratch, record; /* the folders */
    bool committed, undoing;                               /* the journals of the first two */
} UpdatesOnDisk;

static bool find_updates(const Transaction *transaction, UpdatesOnDisk *found, Error *error)
{
    return find_update(transaction, APPLY, &found->apply, &found->committed, error) &&
           find_update(transaction, UNDO, &found->undo, &found->undoing, error) &&
           exists(transaction, BACKUP, &found->backup, error) &&
           exists(transaction, SCRATCH_FOLDER, &found->scratch, error) &&
           exists(transaction, RECORD_FOLDER, &found->record, error) &&
           exists(transaction, DONE, &found->done, error) &&
           exists(transaction, KEPT, &found->kept, error);
}

bool transaction_is_pending(const Install *install, bool *pending, Error *error)
{
    Transaction transaction;
    UpdatesOnDisk found = {0};
    const bool ok =
        open_state(install, &transaction, error) && find_updates(&transaction, &found, error);
    *pending = found.committed || found.undoing;
    close_folder(&transaction.state);
    return ok;
}

/* A backup or a record is no leftover: such an install is not written to. */
static bool settle_leftovers(Transaction *transaction, UpdatesOnDisk found, ApplyReport *report,
                             Error *error)
{
    if (found.apply || (found.scratch && !found.undo && !found.done && !found.kept))
        report->settled = SETTLED_DISCARDED;
    else if (found.undo)
        report->settled = SETTLED_UNDONE;
    else if (found.done || found.kept)
        report->settled = SETTLED_FINISHED;
    else if (found.backup || found.record)
        return true;
    return tidy(transaction, error);
}

static bool settle_found(Transaction *transaction, UpdatesOnDisk found, bool undo, Journal *journal,
                         ApplyReport *report, Error *error)
{
    running_clear(transaction->state);
    if (!found.committed && !found.undoing)
        return settle_leftovers(transaction, found, report, error);
    if (!load_update(transaction, found.undoing ? UNDO : APPLY, journal, report, error))
        return false;
    report->settled = found.undoing || undo ? SETTLED_UNDONE : SETTLED_FINISHED;
    if (report->settled == SETTLED_FINISHED)
        return run_forward(transaction, journal, &report->notes, error);
    return (found.undoing || begin_undo(transaction, APPLY, error)) &&
           run_undo(transaction, journal, &report->notes, error);
}

bool transaction_settle(const Install *install, bool undo, ApplyReport *report, Error *error)
{
    Transaction transaction;
    UpdatesOnDisk found = {0};
    Journal journal = {0};
    const bool ok = open_state(install, &transaction, error) &&
                    find_updates(&transaction, &found, error) &&
                    settle_found(&transaction, found, undo, &journal, report, error);
    journal_free(&journal);
    close_update(&transaction);
    close_folder(&transaction.state);
    return ok;
}

bool transaction_restore_backup(const Install *install, UndoCheck *check, ApplyReport *report,
                                Work *work, Error *error)
{
    Transaction transaction;
    Journal journal = {0};
    bool present = false;
    const bool ok =
        open_state(install, &transaction, error) && exists(&transaction, BACKUP, &present, error) &&
        (present || error_raise(error, ERROR_MISMATCH,
                                "%s: nothing to roll back; only an apply or update with "
                                "--keep-backup, or an interrupted one, can be undone",
                                install->path)) &&
        load_update(&transaction, BACKUP, &journal, report, error) &&
        check(install, &journal, &report->notes, work, error) && work_begin_commit(work, error) &&
        record_forget_version(install, error) && begin_undo(&transaction, BACKUP, error) &&
        run_undo(&transaction, &journal, &report->notes, error);
    if (ok)
        report->settled = SETTLED_UNDONE;
    journal_free(&journal);
    close_update(&transaction);
    close_folder(&transaction.state);
    return ok;
}
