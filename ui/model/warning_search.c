#include "ui/model/warning_search.h"

static bool find_warnings(void *context, Work *work, Error *error)
{
    WarningSearch *search = context;
    return audit_plan(search->plan, &search->memo, &search->coming, work, error);
}

static void searched(void *context, const Error *error)
{
    WarningSearch *search = context;
    if (error && error->kind == ERROR_CANCELLED) {
        warning_search_restart(search);
        return;
    }
    warnings_free(&search->warnings);
    if (!error) {
        search->warnings = search->coming;
        search->coming = (Warnings){0};
    }
    search->found(search->context, error);
}

void warning_search_restart(WarningSearch *search)
{
    jobs_drop(search->jobs, &search->job);
    warnings_free(&search->coming);
    search->job = (Job){.run = find_warnings, .done = searched, .context = search};
    jobs_start(search->jobs, &search->job);
}

void warning_search_free(WarningSearch *search)
{
    jobs_drop(search->jobs, &search->job);
    audit_memo_free(&search->memo);
    warnings_free(&search->coming);
    warnings_free(&search->warnings);
}
