#include "ui/views/panes.h"

#include "ui/kit/prompt.h"
#include "ui/model/walk.h"
#include "ui/views/details.h"
#include "ui/views/diff_tool.h"
#include "ui/views/history.h"
#include "ui/views/inspector.h"
#include "ui/views/offer.h"
#include "ui/views/rule_keys.h"
#include "ui/views/since_keys.h"
#include "ui/views/view_keys.h"
#include "ui/views/writer.h"

static bool move(BrowserState *browser, KeyAction action)
{
    const bool in_plan = browser->focus == PANE_PLAN;
    List *list = in_plan ? &browser->plan_list : &browser->tree_list;
    if (!list_act(list, action))
        return false;
    browser_select(browser, browser_entry_at(browser, list->cursor));
    return true;
}

static void move_to_change(BrowserState *browser, bool forwards)
{
    const EntryList *lines = &browser->rows.lines;
    const size_t row = rows_row_of(&browser->rows, browser->current);
    const size_t next =
        row + (row < lines->count && rows_line_at(&browser->rows, row) == browser->current);
    if (forwards ? next < lines->count : row > 0)
        browser_select(browser, rows_line_at(&browser->rows, forwards ? next : row - 1));
    else
        screen_say(browser->screen, STYLE_PLAIN, "No change %s this.",
                   forwards ? "after" : "before");
}

static void set_unfolded(BrowserState *browser, bool unfolded)
{
    rows_set_unfolded(&browser->rows, browser->current, unfolded);
    browser_select(browser, browser->current);
}

static void go_out(BrowserState *browser)
{
    const EntryId package = plan_container(browser->plan, browser->current);
    const EntryId parent = walk_parent(browser->plan, browser->current);
    if (rows_is_unfolded(&browser->rows, browser->current))
        set_unfolded(browser, false);
    else if (browser->focus == PANE_PLAN && package != NO_ENTRY)
        browser_select(browser, walk_line_of(browser->plan, package));
    else if (parent != ROOT_ENTRY)
        browser_select(browser, parent);
}

static void go_in(BrowserState *browser)
{
    const bool was_shut = pair_is_unopened(browser->plan, browser->current);
    if (!was_shut && rows_is_unfolded(&browser->rows, browser->current))
        move(browser, ACTION_DOWN);
    else if (browser_open_current(browser))
        set_unfolded(browser, true);
}

static void inspect(BrowserState *browser)
{
    browser->anchor = NO_ENTRY;
    if (browser_open_current(browser))
        set_unfolded(browser, !rows_is_unfolded(&browser->rows, browser->current));
    else
        inspector_open(browser);
}

static void toggle_unchanged(BrowserState *browser)
{
    Rows *rows = &browser->rows;
    rows_show_unchanged(rows, !rows->filter_cache.takes_unchanged);
    const size_t row = rows_seek(rows, &rows->tree, browser->current);
    if (rows->tree.count == 0)
        browser_settle(browser);
    else
        browser_select(browser, rows->tree.items[row - (row == rows->tree.count)]);
    screen_say(browser->screen, STYLE_PLAIN, "Unchanged entries are %s.",
               rows->filter_cache.takes_unchanged ? "shown" : "hidden");
}

static void find(void *context, const char *text)
{
    BrowserState *browser = context;
    if (*text) {
        free(browser->query);
        browser->query = string_copy(text);
        browser->match.entry = NO_ENTRY;
    }
    browser_find(browser, true);
}

static void act_on_entry(BrowserState *browser, KeyAction action)
{
    switch (action) {
    case ACTION_LEFT:
        go_out(browser);
        break;
    case ACTION_RIGHT:
        go_in(browser);
        break;
    case ACTION_NEXT_CHANGE:
    case ACTION_PREVIOUS_CHANGE:
        move_to_change(browser, action == ACTION_NEXT_CHANGE);
        break;
    case ACTION_DIFF_TOOL:
        diff_tool_run(browser);
        break;
    case ACTION_INSPECT:
        inspect(browser);
        break;
    case ACTION_HISTORY:
        history_open(browser);
        break;
    case ACTION_SHOW_UNCHANGED:
        toggle_unchanged(browser);
        break;
    default:
        move(browser, action);
    }
}

static void cycle_focus(BrowserState *browser, unsigned steps)
{
    const Pane pane = (browser->focus + steps) % PANE_COUNT;
    const bool skips = pane == PANE_PLAN && browser->rows.lines.count == 0;
    browser_focus(browser, skips ? (pane + steps) % PANE_COUNT : pane);
}

static void act(void *state, KeyAction action)
{
    BrowserState *browser = state;
    switch (action) {
    case ACTION_NEXT_PANE:
    case ACTION_PREVIOUS_PANE:
        cycle_focus(browser, action == ACTION_NEXT_PANE ? 1 : PANE_COUNT - 1);
        break;
    case ACTION_OLD_PANE:
    case ACTION_NEW_PANE:
    case ACTION_PLAN_PANE:
        browser_focus(browser, (Pane)(action - ACTION_OLD_PANE));
        break;
    case ACTION_FIND:
        prompt_open(browser->screen, "Find:", "", find, browser);
        break;
    case ACTION_FIND_NEXT:
    case ACTION_FIND_PREVIOUS:
        browser_find(browser, action == ACTION_FIND_NEXT);
        break;
    case ACTION_TAKE_EARLIER:
        offer_take(browser);
        break;
    case ACTION_WRITE_SCREEN:
        writer_open(browser->screen, browser->session);
        break;
    default:
        if (rule_keys_act(browser, action) || view_keys_act(browser, action) ||
            since_keys_act(browser, action))
            break;
        if (browser->current != ROOT_ENTRY)
            act_on_entry(browser, action);
        else if (action == ACTION_SHOW_UNCHANGED)
            toggle_unchanged(browser);
    }
}

static void draw(void *state, Area area)
{
    panes_draw(state, area);
}

static bool status_has_summary(const BrowserState *browser)
{
    const Entry *entry = plan_entry(browser->plan, browser->current);
    return !browser->shows_preview && entry->kind != NODE_FOLDER &&
           (entry->change != CHANGE_NONE ||
            preview_shows_candidate(&browser->preview, browser->current));
}

/* "" while it is being made; NULL if there is none, or the preview shows it. */
static const char *status_summary(const BrowserState *browser)
{
    const Preview *preview = &browser->preview;
    if (!status_has_summary(browser))
        return NULL;
    if (!preview_has(preview, browser->current))
        return "";
    return preview->failure ? "cannot be compared" : preview->explanation.summary;
}

static void prepare_status(void *state)
{
    BrowserState *browser = state;
    if (status_has_summary(browser))
        preview_get(&browser->preview, browser->current);
}

static bool is_reviewing(const void *state)
{
    return ((const BrowserState *)state)->is_reviewing;
}

static void draw_status(void *state, Pen pen)
{
    BrowserState *browser = state;
    pen_skip(&pen, 1);
    if (browser->current == ROOT_ENTRY || view_keys_draw_status(browser, pen))
        return;
    const EntryId subject = browser_subject(browser, browser->current);
    const char *summary = status_summary(browser);
    if (summary)
        details_draw_summary(browser->plan, subject, summary, pen);
    else
        details_draw_verdict(browser->plan, subject, pen);
}

void panes_open(BrowserState *browser)
{
    static const ViewType alone = {.keymap = KEYMAP_PANES | KEYMAP_QUITS,
                                   .draw = draw,
                                   .draw_status = draw_status,
                                   .prepare_status = prepare_status,
                                   .is_reviewing = is_reviewing,
                                   .act = act};
    static const ViewType picked = {.keymap = KEYMAP_PANES | KEYMAP_RETURNS,
                                    .draw = draw,
                                    .draw_status = draw_status,
                                    .prepare_status = prepare_status,
                                    .is_reviewing = is_reviewing,
                                    .act = act};
    static const ViewType shown = {.keymap = KEYMAP_SHOWN | KEYMAP_QUITS,
                                   .draw = draw,
                                   .draw_status = draw_status,
                                   .prepare_status = prepare_status,
                                   .is_reviewing = is_reviewing,
                                   .act = act};
    const Session *session = browser->session;
    screen_push(browser->screen,
                session->read_only ? &shown
                : session->picker  ? &picked
                                   : &alone,
                browser);
}
