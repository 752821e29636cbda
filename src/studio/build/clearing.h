/* Which deletes clear the way for an add, and so must come before the adds in a script. */
#ifndef SHIPDIFF_STUDIO_BUILD_CLEARING_H
#define SHIPDIFF_STUDIO_BUILD_CLEARING_H

#include "core/patch/script.h"

/* The added paths, with letter case folded, as the player's file system may see them. */
typedef struct {
    Arena names;
    PathIndex index;
} Additions;

void additions_add(Additions *additions, const char *path);
/* Call it after the last path, and before asking. */
void additions_finish(Additions *additions);
/* Whether `path` is an added one, or lies above or beneath one. */
bool additions_blocked_by(const Additions *additions, const char *path);
void additions_free(Additions *additions);

#endif
