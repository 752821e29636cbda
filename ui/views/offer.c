#include "ui/views/offer.h"

#include "core/io/path.h"

void offer_announce(Screen *screen, const EarlierReview *earlier)
{
    if (earlier->failure)
        screen_say(screen, STYLE_WARNING, "The decisions made for %s cannot be offered: %s",
                   path_leaf(earlier->new_path), earlier->failure);
    else if (earlier->count > 0)
        screen_say(screen, STYLE_WARNING,
                   "%s, with the same old side, has %zu decision%s. y takes %s.",
                   path_leaf(earlier->new_path), earlier->count, text_plural(earlier->count),
                   earlier->count == 1 ? "it" : "them");
}

static bool take(void *context, Work *work, Error *error)
{
    Session *session = context;
    return earlier_prepend(&session->earlier, &session->rules, error) &&
           plan_decide(session->plan, &session->rules, work, error) &&
           plan_find_stale(session->plan, &session->rules, work, error);
}

static void report_taken(const BrowserState *browser)
{
    const EarlierReview *earlier = &browser->session->earlier;
    const Tally tally = plan_tally(browser->plan, ROOT_ENTRY);
    screen_say(browser->screen, tally.stale > 0 ? STYLE_WARNING : STYLE_PLAIN,
               "Took %zu decision%s from %s: %u stale.%s", earlier->count,
               text_plural(earlier->count), path_leaf(earlier->new_path), tally.stale,
               tally.stale > 0 ? " The filter \"stale\" lists them." : "");
}

void offer_take(BrowserState *browser)
{
    Session *session = browser->session;
    if (session->earlier.count == 0) {
        screen_say(browser->screen, STYLE_PLAIN, "No earlier decisions are on offer.");
        return;
    }
    /* A save that ended during the wait would start the next, and call the step saved. */
    jobs_complete_essential(&browser->screen->jobs);
    session_begin_step(session, browser->current);
    if (browser_grow_plan(browser, "Checking the earlier decisions", take, session)) {
        report_taken(browser);
        earlier_free(&session->earlier);
    } else {
        Error error;
        session_drop_step(session);
        if (!plan_decide(session->plan, &session->rules, NULL, &error))
            screen_report(browser->screen, &error);
    }
    browser->anchor = NO_ENTRY;
    array_push(&session->revised, ROOT_ENTRY);
    browser_follow_rules(browser);
}
