#include "ui/model/autosave.h"

#include <string.h>

#include "studio/plan/review.h"

static bool save(void *context, Work *work, Error *error)
{
    (void)work;
    Autosave *autosave = context;
    return review_file_save(&autosave->session->file, &autosave->text, error);
}

/* A failure is tried again only after the next change, or it would be tried without end. */
static void saved(void *context, const Error *error)
{
    Autosave *autosave = context;
    Session *session = autosave->session;
    const Notes *forks = &session->file.forks;
    if (error)
        screen_report(autosave->screen, error);
    else if (autosave->forks_told < forks->count)
        screen_say(autosave->screen, STYLE_WARNING, "%s", forks->items[autosave->forks_told++]);
    autosave->failed = error != NULL;
    if (session->unsaved)
        autosave_start(autosave);
    else
        session->unsaved = autosave->failed;
}

void autosave_start(Autosave *autosave)
{
    if (autosave->job.active || !autosave->session->unsaved)
        return;
    buffer_truncate(&autosave->text, 0);
    review_render(&autosave->session->rules, &autosave->text);
    autosave->session->unsaved = false;
    autosave->job = (Job){.run = save, .done = saved, .context = autosave, .essential = true};
    jobs_start(&autosave->screen->jobs, &autosave->job);
}

static void note_unsaved(const Autosave *autosave, Notes *notes)
{
    notes_add(notes, "%s", autosave->job.error.message);
    for (const char *line = buffer_text(&autosave->text); *(line += strspn(line, "\r\n"));
         line += strcspn(line, "\n"))
        notes_add(notes, "not saved: %.*s", (int)strcspn(line, "\t\r\n"), line);
}

void autosave_finish(Autosave *autosave, Notes *notes)
{
    Session *session = autosave->session;
    const ReviewFile *file = &session->file;
    jobs_complete_essential(&autosave->screen->jobs);
    if (review_file_is_outdated(file)) {
        /* What was saved earlier may be gone from the file. */
        session->unsaved |= file->written;
        if (!session->unsaved)
            notes_add(notes, "%s was changed from outside: its rules are not those that were shown",
                      file->path);
    } else if (!file->is_default && file->content.kind == DIGEST_NONE) {
        /* To ship everything is a review too, and the next command will name its file. */
        session->unsaved = true;
    }
    autosave_start(autosave);
    jobs_complete_essential(&autosave->screen->jobs);
    if (session->unsaved)
        note_unsaved(autosave, notes);
    for (size_t i = 0; i < file->forks.count; i++)
        notes_add(notes, "%s", file->forks.items[i]);
    buffer_free(&autosave->text);
}
