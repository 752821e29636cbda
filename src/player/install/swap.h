/*
 * The only code that changes an install outside .shipdiff. Each run decides from what is on disk,
 * so it can be stopped anywhere and run again, or followed by the other.
 */
#ifndef SHIPDIFF_PLAYER_INSTALL_SWAP_H
#define SHIPDIFF_PLAYER_INSTALL_SWAP_H

#include "player/install/journal.h"

/* The two folders of an update, whose files are named by slot. */
typedef struct {
    Handle staged, saved;
} SlotFolders;

typedef struct {
    char text[12];
} SlotName;

SlotName slot_name(uint32_t slot);

/* Whether what was `seen` at the swap's path is still what the update put there. */
MUST_CHECK bool swap_is_untouched(const Install *install, Beneath *beneath, const Swap *swap,
                                  const Seen *seen, bool *untouched, Work *work, Error *error);

/* Both end with everything synced. */
MUST_CHECK bool swap_forward(const Install *install, const Journal *journal, SlotFolders slots,
                             Error *error);
MUST_CHECK bool swap_back(const Install *install, const Journal *journal, SlotFolders slots,
                          Error *error);

/* Makes the staged files last, and the names in both folders. */
MUST_CHECK bool swap_sync_slots(const Install *install, SlotFolders slots, Error *error);

#endif
