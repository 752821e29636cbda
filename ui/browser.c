#include "ui/browser.h"

#include "ui/kit/wait.h"
#include "ui/model/replay.h"
#include "ui/views/offer.h"
#include "ui/views/panes.h"
#include "ui/views/picker.h"

typedef struct {
    const BrowserOptions *options;
    Session *session;
} Scan;

static bool run_scan(void *context, Work *work, Error *error)
{
    const Scan *scan = context;
    const Picker *picker = scan->session->picker;
    BrowserOptions options = *scan->options;
    char *since = options.since ? releases_locate(picker ? picker->releases : NULL, options.since,
                                                  options.old_path, options.new_path)
                                : NULL;
    options.since = since;
    const bool ok = session_compare(scan->session, &options, work, error);
    free(since);
    return ok;
}

static bool scan_trees(Screen *screen, Scan *scan, Error *error)
{
    char *title = scan->options->patch_path
                      ? string_format("Reading %s", scan->options->patch_path)
                      : string_format("Comparing %s with %s", scan->options->old_path,
                                      scan->options->new_path);
    const bool ok = wait_in_full(screen, title, run_scan, scan, error);
    free(title);
    return ok;
}

static void introduce_patch(Screen *screen, const Session *session)
{
    const Notes *mismatches = &session->mismatches, *required = &session->plan->required;
    if (mismatches->count > 1)
        screen_say(screen, STYLE_WARNING, "%s. %zu more will be named on exit.",
                   mismatches->items[0], mismatches->count - 1);
    else if (mismatches->count == 1)
        screen_say(screen, STYLE_WARNING, "%s.", mismatches->items[0]);
    else if (session->resumed > 0)
        screen_say(screen, STYLE_WARNING, "Resumed the earlier review of this patch.");
    else if (required->count == 1)
        screen_say(screen, STYLE_PLAIN, "The patch requires %s unchanged.", required->items[0]);
    else if (required->count > 1)
        screen_say(screen, STYLE_PLAIN,
                   "The patch requires %zu unchanged files, which will be named on exit.",
                   required->count);
}

static void conclude_patch(const Session *session, Notes *notes)
{
    for (size_t i = 0; i < session->plan->required.count; i++)
        notes_add(notes, "the patch requires %s unchanged", session->plan->required.items[i]);
    for (size_t i = 0; i < session->mismatches.count; i++)
        notes_add(notes, "%s", session->mismatches.items[i]);
    if (session->rules.list.count > 0 && !session->unsaved)
        notes_add(notes, "for the sign-off, show the patch with --markdown --review %s",
                  session->file.path);
}

static void introduce(Screen *screen, const Session *session)
{
    if (session->read_only)
        introduce_patch(screen, session);
    else if (session->resumed > 0)
        screen_say(screen, STYLE_WARNING, "Resumed %zu earlier decision%s from %s",
                   session->resumed, text_plural(session->resumed),
                   session->file.is_default ? "the last review of these trees."
                                            : session->file.path);
    else
        offer_announce(screen, &session->earlier);
}

static void review(Screen *screen, Session *session, Notes *notes)
{
    BrowserState browser;
    introduce(screen, session);
    browser_open(&browser, screen, session);
    panes_open(&browser);
    screen_run(screen);
    for (size_t i = 0; i < session->written.count; i++)
        notes_add(notes, "%s", session->written.items[i]);
    for (size_t i = 0; i < session->published.count; i++)
        notes_add(notes, "%s", session->published.items[i]);
    browser_close(&browser, notes);
}

static bool scan_and_review(Screen *screen, const BrowserOptions *options, Session *session,
                            BrowserOutcome *outcome, Error *error)
{
    if (!scan_trees(screen, &(Scan){.options = options, .session = session}, error))
        return false;
    review(screen, session, &outcome->notes);
    notes_free(&outcome->replay);
    if (session->read_only)
        conclude_patch(session, &outcome->notes);
    else
        replay_spell(session, &outcome->replay);
    return true;
}

static bool browse(const BrowserOptions *options, Session *session, BrowserOutcome *outcome,
                   Error *error)
{
    Screen *screen = screen_open(options->jobs, error);
    const bool ok = screen && scan_and_review(screen, options, session, outcome, error) &&
                    terminal_check_ending(error);
    screen_close(screen);
    return ok;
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

/* A folder is called what the list calls it, even if that is a symlink's name. */
static void take_release(const Release *release, const char **path, const char **label)
{
    *path = release->path;
    if (!*label && release->kind == RELEASE_FOLDER)
        *label = release->name;
}

/* Trouble with one pair is shown over the list, where another can be picked. */
static void browse_picked(const Picker *picker, BrowserOptions options, BrowserOutcome *outcome)
{
    take_release(picker_release(picker, SIDE_OLD), &options.old_path, &options.build.old_version);
    take_release(picker_release(picker, SIDE_NEW), &options.new_path, &options.build.new_version);
    Error error;
    Session session = {.picker = picker};
    const bool ok = session_open(&session, &options, &error) &&
                    scan_and_review(picker->screen, &options, &session, outcome, &error);
    if (!ok)
        screen_report(picker->screen, &error);
    else if (session.unsaved)
        screen_say(picker->screen, STYLE_ERROR,
                   "The decisions are not saved. They will be listed on exit.");
    session_free(&session);
}

bool browser_run_releases(Releases *releases, const BrowserOptions *options,
                          BrowserOutcome *outcome, Error *error)
{
    Screen *screen = screen_open(options->jobs, error);
    if (!screen)
        return false;
    Picker picker;
    picker_start(&picker, screen, releases, options, &outcome->notes);
    while (picker_run(&picker))
        browse_picked(&picker, *options, outcome);
    picker_free(&picker);
    const bool ok = terminal_check_ending(error);
    screen_close(screen);
    return ok;
}
