/* All warnings: the plan's own, and those that come of reading into files and earlier versions. */
#ifndef SHIPDIFF_STUDIO_AUDIT_AUDIT_H
#define SHIPDIFF_STUDIO_AUDIT_AUDIT_H

#include "studio/plan/warnings.h"

/* What no decision alters, kept for the next search of the same plan. Starts zeroed. */
typedef struct {
    bool known;
    Warnings findings; /* each is a warning while its entry ships */
} AuditMemo;

/* On the terms of warnings_find. `memo` may be NULL. */
MUST_CHECK bool audit_plan(const Plan *plan, AuditMemo *memo, Warnings *warnings, Work *work,
                           Error *error);
void audit_memo_free(AuditMemo *memo);

#endif
