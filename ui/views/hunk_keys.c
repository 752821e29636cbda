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
    if (!has_hunks || (!state->by_line && !plan_hunks(browser->plan, browser->current)) ||
        !hunk_state_follow(state, browser->plan, &browser->preview))
        return;
    view->hunks.first_rows = state->map.first_rows.items;
    view->hunks.by_line = state->by_line;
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

static void show_fragments(BrowserState *browser, HunkState *state, TextView *view,
                           KeyAction action)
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
    screen_say(browser->screen, STYLE_PLAIN, "Now the file's own text, not reformatted. %s",
               action == ACTION_BY_LINE ? "L again goes line by line." : "s here decides a hunk.");
}

static void say_outcome(BrowserState *browser, const HunkState *state, size_t first, size_t end,
                        const HunkOutcome *outcome)
{
    const HunkChoice *choice = &outcome->choice;
    char *count = hunks_describe(choice);
    const size_t hunk = hunk_map_number(&state->map, state->ships, first);
    const char *verdict = state->ships[first] ? "is in" : "is held back";
    if (outcome->breaks_syntax)
        screen_say(browser->screen, STYLE_WARNING, "Hunk %zu %s, but with %s it is no valid %s.",
                   hunk, verdict, count, browser->preview.explanation.viewer->name);
    else if (!state->recognised)
        screen_say(browser->screen, STYLE_WARNING,
                   "The rule's ranges were not these hunks. Now %s; u undoes that.", count);
    else
        screen_say(browser->screen, STYLE_PLAIN, "Hunk %zu %s: the patch has %s%s.%s", hunk,
                   verdict, count,
                   choice->held == 0 && !outcome->is_new_file ? ", and nothing else" : "",
                   end - first > 1 ? " L goes line by line." : "");
    free(count);
}

static void toggle(BrowserState *browser, HunkState *state, size_t first, size_t end)
{
    Error error;
    HunkOutcome outcome;
    jobs_interrupt(&browser->screen->jobs);
    const size_t made_before = browser->session->rules.made.count;
    if (hunk_state_toggle(state, browser->session, browser->current, first, end, &outcome, &error))
        say_outcome(browser, state, first, end, &outcome);
    else
        screen_say(browser->screen, STYLE_WARNING, "No hunks: %s.", error.message);
    fingerprints_add_new_rules(&browser->fingerprints, made_before);
    browser_follow_rules(browser);
}

static void toggle_at_cursor(BrowserState *browser, HunkState *state, const TextView *view)
{
    const RowRun rows = text_view_cursor_hunk(view);
    const uint32_t *first_rows = state->map.first_rows.items;
    const size_t count = state->map.first_rows.count;
    if (rows.first == NO_LINE)
        screen_say(browser->screen, STYLE_WARNING, "No hunk is in sight. ] goes to the next.");
    else
        toggle(browser, state, hunk_at_row(first_rows, count, rows.first),
               hunk_at_row(first_rows, count, rows.end - 1) + 1);
}

static void switch_by_line(Screen *screen, HunkState *state)
{
    if (!hunk_map_can_split(&state->map)) {
        screen_say(screen, STYLE_WARNING,
                   "No hunk here has several lines, and as many on each side.");
        return;
    }
    state->by_line = !state->by_line;
    screen_say(screen, STYLE_PLAIN, "%s",
               state->by_line
                   ? "Now ] and s go line by line, where a hunk has as many on each side."
                   : "Now ] and s take whole hunks.");
}

void hunk_keys_act(BrowserState *browser, HunkState *state, TextView *view, KeyAction action)
{
    const char *obstacle = why_not(browser, view);
    if (obstacle)
        screen_say(browser->screen, STYLE_WARNING, "%s", obstacle);
    else if (!shows_own_bytes(browser, state))
        show_fragments(browser, state, view, action);
    else if (!hunk_state_follow(state, browser->plan, &browser->preview))
        screen_say(browser->screen, STYLE_WARNING, "No hunks: %s.", state->failure.message);
    else if (action == ACTION_BY_LINE)
        switch_by_line(browser->screen, state);
    else
        toggle_at_cursor(browser, state, view);
}
