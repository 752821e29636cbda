#include "ui/model/pair_finder.h"

static bool run(void *context, Work *work, Error *error)
{
    PairFinder *finder = context;
    return pair_search_run(finder->search, work, error);
}

static void done(void *context, const Error *error)
{
    PairFinder *finder = context;
    if (error && error->kind == ERROR_CANCELLED) {
        jobs_start(finder->jobs, &finder->job);
        return;
    }
    const bool found = !error && pair_search_has_pairs(finder->search);
    if (found) {
        jobs_interrupt(finder->jobs);
        pair_search_apply(finder->search, finder->plan);
    }
    pair_finder_free(finder);
    if (found)
        finder->found(finder->context);
}

void pair_finder_start(PairFinder *finder, Plan *plan)
{
    Error error;
    finder->plan = plan;
    finder->search = pair_search_new(plan);
    if (pair_search_is_quick(finder->search) && pair_search_run(finder->search, NULL, &error)) {
        pair_search_apply(finder->search, plan);
        pair_finder_free(finder);
        return;
    }
    finder->job = (Job){.run = run, .done = done, .context = finder};
    jobs_start(finder->jobs, &finder->job);
}

void pair_finder_free(PairFinder *finder)
{
    jobs_drop(finder->jobs, &finder->job);
    pair_search_free(finder->search);
    finder->search = NULL;
}
