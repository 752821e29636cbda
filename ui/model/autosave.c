#include "ui/model/autosave.h"

static bool write_review(void *context, Work *work, Error *error)
{
    (void)work;
    return saving_write(&((Autosave *)context)->saving, error);
}

static void written(void *context, const Error *error)
{
    Autosave *autosave = context;
    const bool changed_meanwhile = autosave->session->unsaved;
    autosave->failed = error != NULL;
    session_end_save(autosave->session, &autosave->saving, !error);
    autosave->saved(autosave->context, error);
    if (changed_meanwhile)
        autosave_start(autosave);
}

void autosave_start(Autosave *autosave)
{
    if (autosave->job.active || !autosave->session->unsaved)
        return;
    autosave->saving = session_begin_save(autosave->session);
    autosave->job = (Job){write_review, written, autosave, .self_contained = true};
    jobs_start(autosave->jobs, &autosave->job);
}

void autosave_stop(Autosave *autosave)
{
    if (!autosave->job.active)
        return;
    jobs_drop(autosave->jobs, &autosave->job);
    session_end_save(autosave->session, &autosave->saving, autosave->job.ok);
}
