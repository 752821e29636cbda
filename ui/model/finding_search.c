#include "ui/model/finding_search.h"

#include "core/base/arithmetic.h"

/* Each batch wakes the screen, so they grow from the few that show at first. */
enum {
    FIRST_BATCH = 64,
    LARGEST_BATCH = 8192
};

static bool run_batch(void *context, Work *work, Error *error)
{
    FindingSearch *search = context;
    work->jobs = 1; /* the preview goes first */
    return findings_advance(&search->findings, search->explainer,
                            MIN(FIRST_BATCH + search->findings.done, LARGEST_BATCH), work, error);
}

static void batch_done(void *context, const Error *error)
{
    if (!error || error->kind == ERROR_CANCELLED)
        finding_search_resume(context);
}

void finding_search_resume(FindingSearch *search)
{
    if (search->job.active)
        return;
    const Findings *findings = &search->findings;
    const Plan *plan = search->explainer->plan;
    const bool is_complete = findings_are_complete(findings, plan);
    const size_t first = search->taken;
    if (first < findings->done) {
        search->taken = findings->done;
        search->cosmetic += findings_count_cosmetic(findings, first, plan);
        search->take(search->context, findings->list.items + first, findings->done - first,
                     is_complete);
    }
    if (is_complete)
        return;
    search->job = (Job){.run = run_batch, .done = batch_done, .context = search};
    jobs_start(search->jobs, &search->job);
}

bool finding_search_stop(FindingSearch *search)
{
    jobs_drop(search->jobs, &search->job);
    return !findings_are_complete(&search->findings, search->explainer->plan);
}

bool finding_search_finish(void *context, Work *work, Error *error)
{
    FindingSearch *search = context;
    work_begin(work, "comparing", 0, 0);
    return findings_advance(&search->findings, search->explainer, SIZE_MAX, work, error);
}

void finding_search_free(FindingSearch *search)
{
    jobs_drop(search->jobs, &search->job);
    findings_free(&search->findings);
    search->cosmetic = 0;
    search->taken = 0;
}
