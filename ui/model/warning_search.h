/* The plan's warnings, found in the background. */
#ifndef SHIPDIFF_UI_MODEL_WARNING_SEARCH_H
#define SHIPDIFF_UI_MODEL_WARNING_SEARCH_H

#include "studio/audit/audit.h"
#include "ui/kit/job.h"

/* The owner sets the first four fields. */
typedef struct {
    const Plan *plan;
    Jobs *jobs;
    JobDone *found; /* `warnings` is fresh, or with an error, empty */
    void *context;

    Warnings warnings; /* the last that were found */
    Warnings coming;   /* the job's */
    AuditMemo memo;    /* likewise */
    Job job;
} WarningSearch;

/* Call it whenever the plan was decided. */
void warning_search_restart(WarningSearch *search);
void warning_search_free(WarningSearch *search);

#endif
