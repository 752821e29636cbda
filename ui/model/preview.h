/* The comparison of one entry's contents, made in the background. */
#ifndef SHIPDIFF_UI_MODEL_PREVIEW_H
#define SHIPDIFF_UI_MODEL_PREVIEW_H

#include "inspect/text_diff.h"
#include "ui/kit/job.h"

typedef struct {
    const Plan *plan;
    Jobs *jobs;
    EntryId loading;
    bool loaded; /* the next two are those of `loading`; until then they are the job's */
    TextDiff diff;
    char *failure; /* or NULL */
    Job job;
} Preview;

void preview_init(Preview *preview, const Plan *plan, Jobs *jobs);
void preview_free(Preview *preview);
/* Whether the comparison of this file or link is ready. If not, it is started. */
bool preview_get(Preview *preview, EntryId entry);
/* The entry whose content shows on a side: for a move, each end. NO_ENTRY if there is none. */
EntryId preview_side(const Plan *plan, EntryId entry, Side side);

#endif
