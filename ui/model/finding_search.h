/* The plan's findings, made in the background and handed over as they come. */
#ifndef SHIPDIFF_UI_MODEL_FINDING_SEARCH_H
#define SHIPDIFF_UI_MODEL_FINDING_SEARCH_H

#include "studio/explain/findings.h"
#include "ui/kit/job.h"

typedef void FindingsTaker(void *context, const Finding *findings, size_t count, bool are_last);

/* The owner sets the first four fields. */
typedef struct {
    const Explainer *explainer;
    Jobs *jobs;
    FindingsTaker *take; /* their labels last as long as the search */
    void *context;

    uint32_t cosmetic; /* lines, so far */
    size_t taken;
    Findings findings; /* the job's, while it runs */
    Job job;
} FindingSearch;

/* Hands over what is new, and goes on with what is left. Call it again once the plan has grown. */
void finding_search_resume(FindingSearch *search);
/* Stops the background work. True if any is left. */
bool finding_search_stop(FindingSearch *search);
/* A JobRun that does what finding_search_stop left. */
MUST_CHECK bool finding_search_finish(void *context, Work *work, Error *error);
void finding_search_free(FindingSearch *search);

#endif
