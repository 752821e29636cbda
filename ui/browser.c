#include "ui/browser.h"

#include <signal.h>
#include <string.h>

#include "ui/kit/wait.h"
#include "ui/views/panes.h"

typedef struct {
    const BrowserOptions *options;
    Session *session;
} Scan;

static bool run_scan(void *context, Work *work, Error *error)
{
    const Scan *scan = context;
    return session_compare(scan->session, scan->options, work, error);
}

static bool scan_trees(Screen *screen, Scan *scan, Error *error)
{
    char *title =
        string_format("Comparing %s with %s", scan->options->old_path, scan->options->new_path);
    const bool ok = wait_in_full(screen, title, run_scan, scan, error);
    free(title);
    return ok;
}

static void review(Screen *screen, Session *session, Notes *notes)
{
    Desk desk;
    desk_init(&desk, screen, session);
    if (session->resumed > 0)
        screen_say(screen, STYLE_WARNING, "Resumed %zu earlier decision%s from %s",
                   session->resumed, text_plural(session->resumed),
                   session->default_review ? "the last review of these trees."
                                           : session->review_path);
    desk_save(&desk);
    panes_open(&desk);
    screen_run(screen);

    Error error;
    if (stamps_stop(&desk.stamps) &&
        !wait_in_line(screen, "Hashing what was decided", stamps_finish, &desk.stamps, &error) &&
        error.kind != ERROR_CANCELLED)
        notes_add(notes, "%s", error.message);
    desk_free(&desk);
}

static bool browse(const BrowserOptions *options, Session *session, BrowserOutcome *outcome,
                   Error *error)
{
    Screen *screen = screen_open(options->jobs, error);
    if (!screen)
        return false;
    const bool scanned = scan_trees(screen, &(Scan){options, session}, error);
    if (scanned)
        review(screen, session, &outcome->notes);
    const int ending = terminal_ending(screen->terminal);
    screen_close(screen);
    if (!scanned)
        return false;

    for (size_t i = 0; i < session->written.count; i++)
        notes_add(&outcome->notes, "%s", session->written.items[i]);
    if (!session_save(session, error))
        notes_add(&outcome->notes, "%s", error->message);
    session_replay(session, &outcome->replay);
    return ending == 0 || ending == SIGINT ||
           error_set(error, "the browser was stopped: %s", strsignal(ending));
}

bool browser_run(const BrowserOptions *options, BrowserOutcome *outcome, Error *error)
{
    Session session = {0};
    bool ok = session_open(&session, options, error) && browse(options, &session, outcome, error);
    session_free(&session);
    if (!ok && error->kind == ERROR_CANCELLED) {
        notes_add(&outcome->notes, "the comparison was cancelled");
        ok = true;
    }
    return ok;
}
