#include "ui/views/panes.h"

#include "ui/kit/prompt.h"
#include "ui/model/walk.h"
#include "ui/views/details.h"
#include "ui/views/diff_tool.h"
#include "ui/views/history.h"
#include "ui/views/inspector.h"
#include "ui/views/rulings.h"
#include "ui/views/survey.h"
#include "ui/views/writer.h"

static bool move(Desk *desk, KeyAction action)
{
    const bool in_plan = desk->focus == PANE_PLAN;
    List *list = in_plan ? &desk->plan_list : &desk->tree_list;
    if (!list_act(list, action))
        return false;
    desk_select(desk, desk_entry_at(desk, list->cursor));
    return true;
}

static void move_to_change(Desk *desk, bool forwards)
{
    const EntryList *lines = &desk->rows.lines;
    const size_t row = rows_row_of(&desk->rows, desk->current);
    const size_t next =
        row + (row < lines->count && rows_line_at(&desk->rows, row) == desk->current);
    if (forwards ? next < lines->count : row > 0)
        desk_select(desk, rows_line_at(&desk->rows, forwards ? next : row - 1));
    else
        screen_say(desk->screen, STYLE_PLAIN, "No change %s this.", forwards ? "after" : "before");
}

static void set_unfolded(Desk *desk, bool unfolded)
{
    rows_set_unfolded(&desk->rows, desk->current, unfolded);
    desk_select(desk, desk->current);
}

static void go_out(Desk *desk)
{
    const EntryId package = plan_container(desk->plan, desk->current);
    const EntryId parent = walk_parent(desk->plan, desk->current);
    if (rows_is_unfolded(&desk->rows, desk->current))
        set_unfolded(desk, false);
    else if (desk->focus == PANE_PLAN && package != NO_ENTRY)
        desk_select(desk, package);
    else if (parent != ROOT_ENTRY)
        desk_select(desk, parent);
}

static void go_in(Desk *desk)
{
    if (rows_is_unfolded(&desk->rows, desk->current))
        move(desk, ACTION_DOWN);
    else if (desk_open_current(desk))
        set_unfolded(desk, true);
}

static void inspect(Desk *desk)
{
    desk->anchor = NO_ENTRY;
    if (desk_open_current(desk))
        set_unfolded(desk, !rows_is_unfolded(&desk->rows, desk->current));
    else
        inspector_open(desk);
}

static void toggle_unchanged(Desk *desk)
{
    Rows *rows = &desk->rows;
    rows_show_unchanged(rows, !rows->sieve.takes_unchanged);
    const size_t row = rows_seek(rows, &rows->tree, desk->current);
    if (rows->tree.count == 0)
        desk_settle(desk);
    else
        desk_select(desk, rows->tree.items[row - (row == rows->tree.count)]);
    screen_say(desk->screen, STYLE_PLAIN, "Unchanged entries are %s.",
               rows->sieve.takes_unchanged ? "shown" : "hidden");
}

static void find(void *context, const char *text)
{
    Desk *desk = context;
    if (*text) {
        free(desk->query);
        desk->query = string_copy(text);
    }
    desk_find(desk, true);
}

static void act_on_entry(Desk *desk, KeyAction action)
{
    switch (action) {
    case ACTION_LEFT:
        go_out(desk);
        break;
    case ACTION_RIGHT:
        go_in(desk);
        break;
    case ACTION_NEXT_CHANGE:
    case ACTION_PREVIOUS_CHANGE:
        move_to_change(desk, action == ACTION_NEXT_CHANGE);
        break;
    case ACTION_DIFF_TOOL:
        diff_tool_run(desk);
        break;
    case ACTION_INSPECT:
        inspect(desk);
        break;
    case ACTION_HISTORY:
        history_open(desk);
        break;
    case ACTION_SHOW_UNCHANGED:
        toggle_unchanged(desk);
        break;
    default:
        move(desk, action);
    }
}

static void cycle_focus(Desk *desk, unsigned steps)
{
    const Pane pane = (desk->focus + steps) % PANE_COUNT;
    const bool skips = pane == PANE_PLAN && desk->rows.lines.count == 0;
    desk_focus(desk, skips ? (pane + steps) % PANE_COUNT : pane);
}

static void act(void *state, KeyAction action)
{
    Desk *desk = state;
    switch (action) {
    case ACTION_NEXT_PANE:
    case ACTION_PREVIOUS_PANE:
        cycle_focus(desk, action == ACTION_NEXT_PANE ? 1 : PANE_COUNT - 1);
        break;
    case ACTION_OLD_PANE:
    case ACTION_NEW_PANE:
    case ACTION_PLAN_PANE:
        desk_focus(desk, (Pane)(action - ACTION_OLD_PANE));
        break;
    case ACTION_FIND:
        prompt_open(desk->screen, "Find:", "", find, desk);
        break;
    case ACTION_FIND_NEXT:
    case ACTION_FIND_PREVIOUS:
        desk_find(desk, action == ACTION_FIND_NEXT);
        break;
    case ACTION_WRITE_SCREEN:
        writer_open(desk->screen, desk->session);
        break;
    default:
        if (rulings_act(desk, action) || survey_act(desk, action))
            break;
        if (desk->current != ROOT_ENTRY)
            act_on_entry(desk, action);
        else if (action == ACTION_SHOW_UNCHANGED)
            toggle_unchanged(desk);
    }
}

static void draw(void *state, Area area)
{
    panes_draw(state, area);
}

static void draw_status(void *state, Pen pen)
{
    const Desk *desk = state;
    pen_skip(&pen, 1);
    if (desk->current != ROOT_ENTRY && !survey_draw_status(desk, pen))
        details_draw_verdict(desk->plan, desk->current, pen);
}

void panes_open(Desk *desk)
{
    static const ViewType alone = {.keymap = KEYMAP_PANES | KEYMAP_QUITS,
                                   .draw = draw,
                                   .draw_status = draw_status,
                                   .act = act};
    static const ViewType picked = {.keymap = KEYMAP_PANES | KEYMAP_RETURNS,
                                    .draw = draw,
                                    .draw_status = draw_status,
                                    .act = act};
    static const ViewType shown = {.keymap = KEYMAP_SHOWN | KEYMAP_QUITS,
                                   .draw = draw,
                                   .draw_status = draw_status,
                                   .act = act};
    const Session *session = desk->session;
    screen_push(desk->screen,
                session->read_only ? &shown
                : session->picker  ? &picked
                                   : &alone,
                desk);
}
