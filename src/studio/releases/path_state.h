/* What one version holds at one path, found without reading the rest of that version. */
#ifndef SHIPDIFF_STUDIO_RELEASES_PATH_STATE_H
#define SHIPDIFF_STUDIO_RELEASES_PATH_STATE_H

#include "studio/plan/plan.h"

/* Zeroed, it says that nothing is there. A folder's fields sum up all that is beneath it. */
typedef struct {
    bool present;
    NodeKind kind;
    uint64_t size;
    Digest content;
    Digest modes; /* of the executable bits; none if one is not known */
} PathState;

/*
 * Looks for `path`, which may lead into packages, in the folder, package or snapshot `version`.
 * Where it cannot be told, as for a member of a package in a snapshot, that is an error.
 */
MUST_CHECK bool path_state_read(const char *version, const char *path,
                                const PackageReading *reading, PathState *state, Work *work,
                                Error *error);

Change path_state_change(const PathState *before, const PathState *after);

#endif
