/* What is worth knowing of every change at a glance: whether it is cosmetic, and what to call it.
 */
#ifndef SHIPDIFF_STUDIO_EXPLAIN_FINDINGS_H
#define SHIPDIFF_STUDIO_EXPLAIN_FINDINGS_H

#include "studio/explain/change.h"

typedef struct {
    EntryId entry;
    bool is_done;
    uint8_t cosmetic; /* Cosmetic */
    char *label;      /* as a Viewer gives it, or NULL */
} Finding;

/* Starts zeroed. */
typedef struct {
    ARRAY(Finding) list; /* in the order of the entries' ids */
    EntryId examined;    /* the entries below this are on the list, if they need to be */
    size_t done;         /* so many at the start of the list are */
} Findings;

/* Works on the next `most` of them. After a cancel, the next call goes on from where it was. */
MUST_CHECK bool findings_advance(Findings *findings, const Explainer *explainer, size_t most,
                                 Work *work, Error *error);
bool findings_are_complete(const Findings *findings, const Plan *plan);
/* How many of the plan's lines are cosmetic, by the findings from `first` on. */
uint32_t findings_count_cosmetic(const Findings *findings, size_t first, const Plan *plan);
void findings_free(Findings *findings);

#endif
