#include "ui/model/watch.h"

static bool search(void *context, Work *work, Error *error)
{
    Watch *watch = context;
    return warnings_find(watch->plan, &watch->coming, work, error);
}

static void searched(void *context, const Error *error)
{
    Watch *watch = context;
    if (error && error->kind == ERROR_CANCELLED) {
        watch_restart(watch);
        return;
    }
    warnings_free(&watch->warnings);
    if (!error) {
        watch->warnings = watch->coming;
        watch->coming = (Warnings){0};
    }
    watch->found(watch->context, error);
}

void watch_restart(Watch *watch)
{
    jobs_drop(watch->jobs, &watch->job);
    warnings_free(&watch->coming);
    watch->job = (Job){.run = search, .done = searched, .context = watch};
    jobs_start(watch->jobs, &watch->job);
}

void watch_free(Watch *watch)
{
    jobs_drop(watch->jobs, &watch->job);
    warnings_free(&watch->coming);
    warnings_free(&watch->warnings);
}
