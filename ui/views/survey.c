#include "ui/views/survey.h"

#include "ui/kit/prompt.h"
#include "ui/kit/wait.h"

typedef struct {
    Desk *desk;
    Plan *plan;
} Rescan;

static void go_to_first_line(Desk *desk)
{
    desk->anchor = NO_ENTRY;
    desk->plan_list.cursor = 0;
    if (desk->rows.lines.count > 0)
        desk_focus(desk, PANE_PLAN);
    else
        desk_settle(desk);
}

static void set_filter(void *context, const char *text)
{
    Desk *desk = context;
    rows_set_filter(&desk->rows, text);
    if (desk->rows.sieve.filter.typed || desk->current == ROOT_ENTRY)
        go_to_first_line(desk);
    else
        desk_select(desk, desk->current);
}

static void toggle_sort(Desk *desk)
{
    rows_sort_by_cost(&desk->rows, !desk->rows.by_cost);
    desk->anchor = NO_ENTRY;
    if (desk->rows.by_cost)
        go_to_first_line(desk);
    else
        desk_select(desk, desk->current);
}

/* They are stepped through as one list: the warnings, then the notes. */
static size_t count_with_notes(const Warnings *warnings)
{
    return warnings->count + warnings->notes.count;
}

/* The one after that last shown, unless the cursor has moved since: then the next from there. */
static size_t next_warning(const Desk *desk)
{
    const Warnings *warnings = &desk->watch.warnings;
    if (desk->warning_cursor == NO_ENTRY)
        return 0;
    if (desk->warning_cursor == desk->current)
        return (desk->warning + 1) % count_with_notes(warnings);
    for (size_t i = 0; i < warnings->count; i++)
        if (warnings->items[i].entry != NO_ENTRY &&
            plan_order(desk->plan, warnings->items[i].entry, desk->current) > 0)
            return i;
    return 0;
}

static void show_next_warning(Desk *desk)
{
    const Warnings *warnings = &desk->watch.warnings;
    if (count_with_notes(warnings) == 0) {
        screen_say(desk->screen, STYLE_PLAIN, "%s",
                   desk->watch.job.active ? "Still looking for warnings." : "No warnings.");
        return;
    }
    desk->warning = next_warning(desk);
    const bool is_note = desk->warning >= warnings->count;
    const size_t place = desk->warning - (is_note ? warnings->count : 0);
    const Warning *warning = is_note ? &warnings->notes.items[place] : &warnings->items[place];
    if (warning->entry != NO_ENTRY)
        desk_select(desk, walk_line_of(desk->plan, warning->entry));
    desk->warning_cursor = desk->current;
    screen_say(desk->screen, is_note ? STYLE_PLAIN : STYLE_WARNING, "%s %zu of %zu: %s",
               is_note ? "Note" : "Warning", place + 1,
               is_note ? warnings->notes.count : warnings->count, warning->text);
}

static bool compare_again(void *context, Work *work, Error *error)
{
    Rescan *rescan = context;
    return stamps_finish(&rescan->desk->stamps, work, error) &&
           session_compare_again(rescan->desk->session, &rescan->plan, work, error);
}

static void rescan_trees(Desk *desk)
{
    Error error;
    Rescan rescan = {.desk = desk};
    jobs_interrupt(&desk->screen->jobs);
    stamps_stop(&desk->stamps);
    if (!wait_in_line(desk->screen, "Scanning again", compare_again, &rescan, &error)) {
        stamps_resume(&desk->stamps);
        autosave_start(&desk->autosave);
        screen_report(desk->screen, &error);
        return;
    }
    const Tally tally = plan_tally(rescan.plan, ROOT_ENTRY);
    screen_say(desk->screen, tally.stale > 0 ? STYLE_WARNING : STYLE_PLAIN,
               "Scanned again: %u change%s, %u stale.%s", tally.counted, text_plural(tally.counted),
               tally.stale, tally.stale > 0 ? " The filter \"stale\" lists them." : "");
    desk_adopt(desk, rescan.plan);
}

bool survey_act(Desk *desk, KeyAction action)
{
    if (action == ACTION_RANGE)
        desk->anchor =
            desk->anchor == NO_ENTRY && desk->current != ROOT_ENTRY ? desk->current : NO_ENTRY;
    else if (action == ACTION_FILTER)
        prompt_open(desk->screen, "Filter (text, add, held, unreviewed, ...):", "", set_filter,
                    desk);
    else if (action == ACTION_SORT)
        toggle_sort(desk);
    else if (action == ACTION_NEXT_WARNING)
        show_next_warning(desk);
    else if (action == ACTION_RESCAN)
        rescan_trees(desk);
    else
        return false;
    return true;
}

static const char *warning_about(const Desk *desk, EntryId entry)
{
    const Warnings *warnings = &desk->watch.warnings;
    const char *around = NULL;
    for (size_t i = 0; i < warnings->count; i++) {
        const EntryId about = warnings->items[i].entry;
        if (about == NO_ENTRY)
            continue;
        if (walk_line_of(desk->plan, about) == walk_line_of(desk->plan, entry))
            return warnings->items[i].text;
        if (walk_is_within(desk->plan, entry, about))
            around = warnings->items[i].text;
    }
    return around;
}

static const char *note_about(const Desk *desk, EntryId entry)
{
    const Warnings *warnings = &desk->watch.warnings;
    for (size_t i = 0; i < warnings->notes.count; i++)
        if (warnings->notes.items[i].entry == entry)
            return warnings->notes.items[i].text;
    return NULL;
}

bool survey_draw_status(const Desk *desk, Pen pen)
{
    if (desk->anchor != NO_ENTRY) {
        const RowSpan span = desk_range(desk);
        pen_printf(&pen, STYLE_BOLD, "Range of %zu row%s. ", span.end - span.first,
                   text_plural(span.end - span.first));
        pen_printf(&pen, STYLE_DIM, "%sr and # act on it; v drops it.",
                   desk->session->read_only ? "" : "Space, f, p, ");
        return true;
    }
    if (plan_entry(desk->plan, desk->current)->stale) {
        pen_text_head(&pen, STYLE_WARNING,
                      "Stale: it has changed since. Decide again, or r marks it reviewed.");
        return true;
    }
    const char *warning = sieve_is_warned(&desk->rows.sieve, desk->current)
                              ? warning_about(desk, desk->current)
                              : NULL;
    const char *text = warning ? warning : note_about(desk, desk->current);
    if (text)
        pen_text_head(&pen, warning ? STYLE_WARNING : STYLE_PLAIN, text);
    return text != NULL;
}
