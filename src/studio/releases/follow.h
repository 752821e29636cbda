/* Following one path from a version to another, through moves and pairs. */
#ifndef SHIPDIFF_STUDIO_RELEASES_FOLLOW_H
#define SHIPDIFF_STUDIO_RELEASES_FOLLOW_H

#include "studio/plan/plan.h"

/*
 * The entry that `side` has at `path`, or NO_ENTRY. It opens the packages and pairs on the way,
 * and at the end. The plan's pairs have been found.
 */
MUST_CHECK bool follow_reach(Plan *plan, const char *path, Side side, EntryId *entry, Work *work,
                             Error *error);
/* What the other side calls that path, or NULL if it is no move or pair. The caller frees it. */
MUST_CHECK bool follow_path(Plan *plan, const char *path, Side side, char **other, Work *work,
                            Error *error);

#endif
