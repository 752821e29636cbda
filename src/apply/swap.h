/*
 * The only code that changes an install outside .shipdiff. Each run decides from what is on disk,
 * so it can be stopped anywhere and run again, or followed by the other.
 */
#ifndef SHIPDIFF_APPLY_SWAP_H
#define SHIPDIFF_APPLY_SWAP_H

#include "apply/journal.h"

/* The two folders of an update, whose files are named by slot. */
typedef struct {
    int staged, saved;
} Shelves;

typedef struct {
    char text[12];
} SlotName;

SlotName slot_name(uint32_t slot);

/*
 * Takes the result of a chown or chmod. One that this process or file system does not allow is no
 * failure; one that the disk could not store is.
 */
bool set_where_allowed(int result);

/* Whether what was `seen` at the swap's path is still what the update put there. */
MUST_CHECK bool swap_is_untouched(const Install *install, Beneath *beneath, const Swap *swap,
                                  const Seen *seen, bool *untouched, Work *work, Error *error);

/* Both end with everything synced. */
MUST_CHECK bool swap_forward(const Install *install, const Journal *journal, Shelves shelves,
                             Error *error);
MUST_CHECK bool swap_back(const Install *install, const Journal *journal, Shelves shelves,
                          Error *error);

/* Makes all that was written to the install's file system last. */
MUST_CHECK bool swap_sync(const Install *install, Error *error);

#endif
