#include "ui/views/hunk_keys.h"

#include "studio/plan/hunks.h"
#include "ui/kit/wait.h"

static bool shows_own_bytes(const BrowserState *browser, const HunkState *state)
{
    return state->has_fragments || explanation_shows_own_lines(&browser->preview.explanation);
}

void hunk_keys_mark(const BrowserState *browser, HunkState *state, TextView *view)
{
    const bool has_hunks = plan_can_take_hunks(browser->plan, browser->current) &&
                           shows_own_bytes(browser, state) &&
                           !preview_shows_candidate(&browser->preview, browser->current);
    view->hunks = (HunkLook){.has_cursor = has_hunks};
    if (!has_hunks || !plan_hunks(browser->plan, browser->current) ||
        !hunk_state_follow(state, browser->plan, &browser->preview))
        return;
    view->hunks.first_rows = state->map.first_rows.items;
    view->hunks.ships = state->ships;
    view->hunks.count = state->map.first_rows.count;
}

/* NULL if hunks can be chosen. */
static const char *why_not(const BrowserState *browser, const TextView *view)
{
    const Entry *entry = plan_entry(browser->plan, browser->current);
    const Preview *preview = &browser->preview;
    if (!plan_can_take_hunks(browser->plan, browser->current))
        return "Only a text file that both sides have, and that differs, has hunks.";
    if (entry->decision == DECISION_FORCE || entry->decision == DECISION_KEEP)
        return "A forced or player-owned file ships whole.";
    if (preview_shows_candidate(preview, browser->current))
        return "These hunks are against the candidate. S shows those that can be held.";
    if (!preview->loaded || preview->loading != browser->current)
        return "The two sides are still being compared.";
    if (preview->failure || preview->explanation.change.missing)
        return "Hunks need the bytes of both sides.";
    if (preview->explanation.change.kind != CONTENT_TEXT)
        return "Only text of up to 16 MiB has hunks. Space decides the whole file.";
    return view ? NULL : "Hunks are chosen among the lines, which are not shown.";
}

typedef struct {
    const Text *texts;
    Fragments *fragments;
} Cutting;

static bool cut(void *context, Work *work, Error *error)
{
    const Cutting *cutting = context;
    return fragments_make(cutting->texts, cutting->fragments, work, error);
}

static void show_fragments(BrowserState *browser, HunkState *state, TextView *view)
{
    Error error;
    Cutting cutting = {browser->preview.explanation.change.texts, &state->fragments};
    if (!wait_in_line(browser->screen, "Comparing the file's own text", cut, &cutting, &error)) {
        fragments_free(&state->fragments);
        screen_report(browser->screen, &error);
        return;
    }
    state->has_fragments = true;
    text_view_show(view, &state->fragments.shown);
    screen_say(browser->screen, STYLE_PLAIN,
               "Now the file's own text, not reformatted. s here decides a hunk.");
}

static void say_outcome(BrowserState *browser, const HunkState *state, size_t hunk,
                        const HunkOutcome *outcome)
{
    const HunkChoice *choice = &outcome->choice;
    char *count = hunks_describe(choice);
    const char *verdict = state->ships[hunk] ? "is in" : "is held back";
    if (outcome->breaks_syntax)
        screen_say(browser->screen, STYLE_WARNING, "Hunk %zu %s, but with %s it is no valid %s.",
                   hunk + 1, verdict, count, browser->preview.explanation.viewer->name);
    else if (!state->recognised)
        screen_say(browser->screen, STYLE_WARNING,
                   "The rule's ranges were not these hunks. Now %s; u undoes that.", count);
    else
        screen_say(browser->screen, STYLE_PLAIN, "Hunk %zu %s: the patch has %s%s.", hunk + 1,
                   verdict, count,
                   choice->held == 0 && !outcome->is_new_file ? ", and nothing else" : "");
    free(count);
}

static void toggle(BrowserState *browser, HunkState *state, size_t hunk)
{
    Error error;
    HunkOutcome outcome;
    jobs_interrupt(&browser->screen->jobs);
    const size_t made_before = browser->session->rules.made.count;
    if (hunk_state_toggle(state, browser->session, browser->current, hunk, &outcome, &error))
        say_outcome(browser, state, hunk, &outcome);
    else
        screen_say(browser->screen, STYLE_WARNING, "No hunks: %s.", error.message);
    fingerprints_add_new_rules(&browser->fingerprints, made_before);
    browser_follow_rules(browser);
}

void hunk_keys_toggle(BrowserState *browser, HunkState *state, TextView *view)
{
    const char *obstacle = why_not(browser, view);
    if (obstacle) {
        screen_say(browser->screen, STYLE_WARNING, "%s", obstacle);
        return;
    }
    if (!shows_own_bytes(browser, state)) {
        show_fragments(browser, state, view);
        return;
    }
    const uint32_t row = text_view_cursor_hunk(view).first;
    if (row == NO_LINE)
        screen_say(browser->screen, STYLE_WARNING, "No hunk is in sight. ] goes to the next.");
    else if (!hunk_state_follow(state, browser->plan, &browser->preview))
        screen_say(browser->screen, STYLE_WARNING, "No hunks: %s.", state->failure.message);
    else
        toggle(browser, state,
               hunk_at_row(state->map.first_rows.items, state->map.first_rows.count, row));
}
