/*
 * An update's life under INSTALL/.shipdiff. It is one folder, with a journal and two folders of
 * slots, and the folder's name is its state; each change of state is one rename:
 *
 *     apply    being staged; or, once it has its journal, committed and to be finished
 *     undo     to be undone
 *     done     finished; it and any earlier backup are to be removed
 *     kept     finished; it is to replace any earlier backup
 *     backup   finished, and kept for `rollback`
 *
 * The folder `running` holds replaced programs that Windows could not delete yet.
 */
#ifndef SHIPDIFF_PLAYER_INSTALL_TRANSACTION_H
#define SHIPDIFF_PLAYER_INSTALL_TRANSACTION_H

#include "player/install/apply.h"
#include "player/install/swap.h"

typedef struct {
    const Install *install;
    Handle state;  /* .shipdiff, or NO_HANDLE */
    Handle folder; /* the update's, or NO_HANDLE */
    SlotFolders slots;
} Transaction;

/* Makes an empty place for staging. The install must be settled. */
MUST_CHECK bool transaction_begin(const Install *install, Transaction *transaction, Error *error);

/*
 * Commits and carries out the journal, whose slots are staged. After a failure the install is as
 * it was, unless the message says to run `recover`. `notes` hears of files left in .shipdiff.
 */
MUST_CHECK bool transaction_commit(Transaction *transaction, const Journal *journal, Notes *notes,
                                   Error *error);

/* Follows every transaction_begin, even a failed one. Discards what was not committed. */
void transaction_end(Transaction *transaction);

/* Whether an update was committed or being undone, and has not ended. */
MUST_CHECK bool transaction_is_pending(const Install *install, bool *pending, Error *error);

/* Finishes or discards an interrupted update; with `undo`, one that was committed is undone. */
MUST_CHECK bool transaction_settle(const Install *install, bool undo, ApplyReport *report,
                                   Error *error);

/* Refuses with ERROR_MISMATCH unless undoing the journal would lose nothing. */
typedef bool UndoCheck(const Install *install, const Journal *journal, Notes *mismatches,
                       Work *work, Error *error);

/* Undoes the update that was kept as a backup. The install must be settled. */
MUST_CHECK bool transaction_restore_backup(const Install *install, UndoCheck *check,
                                           ApplyReport *report, Work *work, Error *error);

#endif
