/* Which lines differ, according to GNU diff. It is given memory files, and never a user's name. */
#ifndef SHIPDIFF_STUDIO_INSPECT_GNU_DIFF_H
#define SHIPDIFF_STUDIO_INSPECT_GNU_DIFF_H

#include "studio/plan/plan.h"

/* So many lines from `old_start`, counted from 0, give way to so many new ones. */
typedef struct {
    uint32_t old_start;
    uint32_t count[SIDE_COUNT];
} Hunk;

typedef ARRAY(Hunk) Hunks;

MUST_CHECK bool gnu_diff_run(Source *const texts[SIDE_COUNT], Hunks *hunks, Work *work,
                             Error *error);

#endif
