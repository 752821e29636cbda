/* Rolling back. A finished update is checked first, as an apply is: later changes refuse it. */
#include <string.h>

#include "core/base/text.h"
#include "core/io/path.h"
#include "player/install/reach.h"
#include "player/install/transaction.h"

typedef struct {
    const Install *install;
    const Journal *journal;
    Beneath beneath;
    Notes *mismatches;
    Work *work;
} UndoChecker;

static bool was_put_in(const Journal *journal, const char *path, size_t size)
{
    const Swap *swap = journal_find(journal, path, size);
    return swap && swap->in;
}

static bool check_untouched(UndoChecker *checker, const Swap *swap, const Seen *seen, Error *error)
{
    bool untouched = false;
    if (!swap_is_untouched(checker->install, &checker->beneath, swap, seen, &untouched,
                           checker->work, error))
        return false;
    if (!untouched)
        notes_add(checker->mismatches, "%s: was %s after the update", swap->path,
                  seen->kind == SEEN_NOTHING ? "removed" : "changed");
    return true;
}

static bool was_made(const Journal *journal, const char *path)
{
    for (size_t i = 0; i < journal->made.count; i++)
        if (strcmp(journal->made.items[i], path) == 0)
            return true;
    return false;
}

/* How many entries the update made beneath a folder, itself included, that are still there. */
static bool count_made(UndoChecker *checker, const char *folder, size_t *count, Error *error)
{
    const Journal *journal = checker->journal;
    const size_t swaps = journal->swaps.count;
    for (size_t i = 0; i < swaps + journal->made.count; i++) {
        const char *path =
            i < swaps ? journal->swaps.items[i].path : journal->made.items[i - swaps];
        Seen seen;
        if ((i < swaps && !journal->swaps.items[i].in) || !path_is_within(path, folder))
            continue;
        if (!install_look(checker->install, &checker->beneath, path, &seen, error))
            return false;
        *count += seen.kind != SEEN_NOTHING && seen.kind != SEEN_BLOCKED;
    }
    return true;
}

/* An old file is to come back where the update made a folder. */
static bool check_folder_will_go(UndoChecker *checker, const char *path, Error *error)
{
    Notes folders = {0}, others = {0}, strangers = {0};
    size_t made = 0;
    notes_add(&folders, "%s", path);
    bool ok = install_list(checker->install, path, &folders, &others, error);
    for (size_t i = 0; i < others.count; i++)
        if (!was_put_in(checker->journal, others.items[i], strlen(others.items[i])))
            array_push(&strangers, others.items[i]);
    for (size_t i = 0; i < folders.count; i++)
        if (!was_made(checker->journal, folders.items[i]))
            array_push(&strangers, folders.items[i]);
    /* A disk may list a name in another spelling than it was made with. */
    ok = ok && (strangers.count == 0 || count_made(checker, path, &made, error));
    for (size_t i = 0; made != folders.count + others.count && i < strangers.count; i++)
        notes_add(checker->mismatches, "%s: stands in the way of the old %s", strangers.items[i],
                  path);
    array_free(&strangers);
    notes_free(&folders);
    notes_free(&others);
    return ok;
}

static void check_way_is_free(const UndoChecker *checker, const char *path, const Seen *seen)
{
    const size_t size = seen->kind == SEEN_BLOCKED ? seen->stopped_at : strlen(path);
    if (seen->kind != SEEN_NOTHING && seen->kind != SEEN_FOLDER &&
        !was_put_in(checker->journal, path, size))
        notes_add(checker->mismatches, "%.*s: was added after the update, and stands in the way",
                  (int)size, path);
}

static bool check_swap(UndoChecker *checker, const Swap *swap, Error *error)
{
    Seen seen;
    if (!install_look(checker->install, &checker->beneath, swap->path, &seen, error) ||
        !work_advance(checker->work, 1, 0, error))
        return false;
    if (swap->in)
        return swap->kept || check_untouched(checker, swap, &seen, error);
    check_way_is_free(checker, swap->path, &seen);
    return seen.kind != SEEN_FOLDER || check_folder_will_go(checker, swap->path, error);
}

static bool check_undo(const Install *install, const Journal *journal, Notes *mismatches,
                       Work *work, Error *error)
{
    UndoChecker checker = {.install = install,
                           .journal = journal,
                           .beneath = beneath_start(install->root),
                           .mismatches = mismatches,
                           .work = work};
    const size_t before = mismatches->count;
    bool ok = true;
    work_begin(work, "checking the install", journal->swaps.count, 0);
    for (size_t i = 0; ok && i < journal->swaps.count; i++)
        ok = check_swap(&checker, &journal->swaps.items[i], error);
    for (size_t i = 0; ok && i < journal->pruned.count; i++) {
        Seen seen;
        ok = install_look(install, &checker.beneath, journal->pruned.items[i].path, &seen, error);
        check_way_is_free(&checker, journal->pruned.items[i].path, &seen);
    }
    beneath_close(&checker.beneath);
    const size_t wrong = mismatches->count - before;
    return ok &&
           (wrong == 0 || error_raise(error, ERROR_MISMATCH,
                                      "%s: %zu path%s changed after the update, which a "
                                      "rollback would lose; nothing was changed",
                                      install->path, wrong, text_plural(wrong))) &&
           reach_check_back(install, journal, error);
}

bool apply_rollback(const char *install_path, ApplyReport *report, Work *work, Error *error)
{
    Install install;
    const bool ok = install_lock(install_path, &install, error) &&
                    transaction_settle(&install, true, report, error) &&
                    (report->settled == SETTLED_DISCARDED || report->settled == SETTLED_UNDONE ||
                     transaction_restore_backup(&install, check_undo, report, work, error));
    install_unlock(&install);
    return ok;
}
