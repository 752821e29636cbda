#include "ui/views/view_keys.h"

#include <string.h>

#include "ui/kit/prompt.h"
#include "ui/kit/wait.h"

typedef struct {
    BrowserState *browser;
    Plan *plan;
} Rescan;

static void go_to_first_line(BrowserState *browser)
{
    browser->anchor = NO_ENTRY;
    browser->plan_list.cursor = 0;
    if (browser->rows.lines.count > 0)
        browser_focus(browser, PANE_PLAN);
    else
        browser_settle(browser);
}

/* What the filter lists is then all there is, and can be marked in one step. */
static void finish_findings(BrowserState *browser)
{
    Error error;
    FindingSearch *search = &browser->finding_search;
    if (finding_search_stop(search) && !wait_in_line(browser->screen, "Finding cosmetic changes",
                                                     finding_search_finish, search, &error))
        screen_report(browser->screen, &error);
    finding_search_resume(search);
}

static void set_filter(void *context, const char *text)
{
    BrowserState *browser = context;
    rows_set_filter(&browser->rows, text);
    if (browser->rows.filter_cache.filter.states & 1U << STATE_COSMETIC)
        finish_findings(browser);
    if (browser->rows.filter_cache.filter.typed || browser->current == ROOT_ENTRY)
        go_to_first_line(browser);
    else
        browser_select(browser, browser->current);
}

static void toggle_sort(BrowserState *browser)
{
    rows_sort_by_cost(&browser->rows, !browser->rows.by_cost);
    browser->anchor = NO_ENTRY;
    if (browser->rows.by_cost)
        go_to_first_line(browser);
    else
        browser_select(browser, browser->current);
}

/* They are stepped through as one list: the warnings, then the notes. */
static size_t count_with_notes(const Warnings *warnings)
{
    return warnings->count + warnings->notes.count;
}

/* The one after that last shown, unless the cursor has moved since: then the next from there. */
static size_t next_warning(const BrowserState *browser)
{
    const Warnings *warnings = &browser->warning_search.warnings;
    if (browser->warning_cursor == NO_ENTRY)
        return 0;
    if (browser->warning_cursor == browser->current)
        return (browser->warning + 1) % count_with_notes(warnings);
    for (size_t i = 0; i < warnings->count; i++)
        if (warnings->items[i].entry != NO_ENTRY &&
            plan_order(browser->plan, warnings->items[i].entry, browser->current) > 0)
            return i;
    return 0;
}

static bool lacks_something(const BrowserState *browser, EntryId entry)
{
    const EntryList *lacking = &browser->warning_search.warnings.lacking;
    for (size_t i = 0; entry != NO_ENTRY && i < lacking->count; i++)
        if (walk_line_of(browser->plan, lacking->items[i]) == walk_line_of(browser->plan, entry))
            return true;
    return false;
}

static void show_next_warning(BrowserState *browser)
{
    const Warnings *warnings = &browser->warning_search.warnings;
    if (count_with_notes(warnings) == 0) {
        screen_say(browser->screen, STYLE_PLAIN, "%s",
                   browser->warning_search.job.active ? "Still looking for warnings."
                                                      : "No warnings.");
        return;
    }
    browser->warning = next_warning(browser);
    const bool is_note = browser->warning >= warnings->count;
    const size_t place = browser->warning - (is_note ? warnings->count : 0);
    const Warning *warning = is_note ? &warnings->notes.items[place] : &warnings->items[place];
    if (warning->entry != NO_ENTRY)
        browser_select(browser, walk_line_of(browser->plan, warning->entry));
    browser->warning_cursor = browser->current;
    screen_say(browser->screen, is_note ? STYLE_PLAIN : STYLE_WARNING, "%s %zu of %zu: %s%s",
               is_note ? "Note" : "Warning", place + 1,
               is_note ? warnings->notes.count : warnings->count, warning->text,
               lacks_something(browser, warning->entry) ? ". m ships what is missing." : "");
}

static bool compare_again(void *context, Work *work, Error *error)
{
    Rescan *rescan = context;
    return fingerprints_finish(&rescan->browser->fingerprints, work, error) &&
           session_compare_again(rescan->browser->session, &rescan->plan, work, error);
}

static void rescan_trees(BrowserState *browser)
{
    Error error;
    Rescan rescan = {.browser = browser};
    jobs_interrupt(&browser->screen->jobs);
    fingerprints_stop(&browser->fingerprints);
    if (!wait_in_line(browser->screen, "Scanning again", compare_again, &rescan, &error)) {
        fingerprints_resume(&browser->fingerprints);
        autosave_start(&browser->autosave);
        screen_report(browser->screen, &error);
        return;
    }
    const Tally tally = plan_tally(rescan.plan, ROOT_ENTRY);
    screen_say(browser->screen, tally.stale > 0 ? STYLE_WARNING : STYLE_PLAIN,
               "Scanned again: %u change%s, %u stale.%s", tally.counted, text_plural(tally.counted),
               tally.stale, tally.stale > 0 ? " The filter \"stale\" lists them." : "");
    browser_adopt(browser, rescan.plan);
}

bool view_keys_act(BrowserState *browser, KeyAction action)
{
    if (action == ACTION_RANGE)
        browser->anchor = browser->anchor == NO_ENTRY && browser->current != ROOT_ENTRY
                              ? browser->current
                              : NO_ENTRY;
    else if (action == ACTION_FILTER)
        prompt_open(browser->screen, "Filter (text, held, unreviewed, cosmetic, ...):", "",
                    set_filter, browser);
    else if (action == ACTION_SORT)
        toggle_sort(browser);
    else if (action == ACTION_NEXT_WARNING)
        show_next_warning(browser);
    else if (action == ACTION_RESCAN)
        rescan_trees(browser);
    else
        return false;
    return true;
}

static const char *warning_about(const BrowserState *browser, EntryId entry)
{
    const Warnings *warnings = &browser->warning_search.warnings;
    const char *around = NULL;
    for (size_t i = 0; i < warnings->count; i++) {
        const EntryId about = warnings->items[i].entry;
        if (about == NO_ENTRY)
            continue;
        if (walk_line_of(browser->plan, about) == walk_line_of(browser->plan, entry))
            return warnings->items[i].text;
        if (walk_is_within(browser->plan, entry, about))
            around = warnings->items[i].text;
    }
    return around;
}

static const char *note_about(const BrowserState *browser, EntryId entry)
{
    const Warnings *warnings = &browser->warning_search.warnings;
    for (size_t i = 0; i < warnings->notes.count; i++)
        if (warnings->notes.items[i].entry == entry)
            return warnings->notes.items[i].text;
    return NULL;
}

bool view_keys_draw_status(const BrowserState *browser, Pen pen)
{
    if (browser->anchor != NO_ENTRY) {
        const RowSpan span = browser_range(browser);
        pen_printf(&pen, STYLE_BOLD, "Range of %zu row%s. ", span.end - span.first,
                   text_plural(span.end - span.first));
        pen_printf(&pen, STYLE_DIM, "%sr and # act on it; v drops it.",
                   browser->session->read_only ? "" : "Space, f, p, ");
        return true;
    }
    if (plan_entry(browser->plan, browser->current)->decided.stale) {
        pen_text_head(&pen, STYLE_WARNING,
                      "Stale: it has changed since. Decide again, or r marks it reviewed.");
        return true;
    }
    const char *warning = filter_cache_is_warned(&browser->rows.filter_cache, browser->current)
                              ? warning_about(browser, browser->current)
                              : NULL;
    const char *text = warning ? warning : note_about(browser, browser->current);
    if (warning && lacks_something(browser, browser->current)) {
        /* The row shows whose warning it is, and the room is better spent on what it needs. */
        char *path = plan_path_text(browser->plan, browser->current);
        text += text_starts_with(text, path) ? strspn(text + strlen(path), ": ") + strlen(path) : 0;
        free(path);
        pen_text_right(&pen, STYLE_BOLD, "  m ships it ");
    }
    if (text)
        pen_text_head(&pen, warning ? STYLE_WARNING : STYLE_PLAIN, text);
    return text != NULL;
}
