/*
 * A draft is a hidden file or folder beside an output, to write in before renaming. Its writer
 * keeps it locked, so one that can be locked was left by a process that was killed.
 */
#ifndef SHIPDIFF_STUDIO_FILES_DRAFTS_H
#define SHIPDIFF_STUDIO_FILES_DRAFTS_H

#include "core/base/error.h"

typedef enum {
    DRAFT_FILE,
    DRAFT_FOLDER
} DraftKind;

/* Starts zeroed. */
typedef struct {
    char *path;
    int descriptor; /* holds the lock; a file's is open for writing */
} DraftClaim;

/* Clears the dead drafts in the folder of `beside`, and makes a new one. `name` is for messages. */
MUST_CHECK bool drafts_claim(DraftClaim *claim, const char *beside, DraftKind kind,
                             const char *name, Error *error);
/* Removes the draft, unless it was renamed. */
void drafts_release(DraftClaim *claim);

/* Removes what it can of the dead drafts in `folder`. Where nothing can be locked, none is dead. */
void drafts_clear(const char *folder);

#endif
