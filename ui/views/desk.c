#include "ui/views/desk.h"

#include <sys/param.h>

#include "ui/kit/wait.h"
#include "ui/model/find.h"
#include "ui/model/walk.h"

/* A reviewed mark renews a stale decision only once it has its stamp. */
static void stamped(void *context, const Error *error)
{
    Desk *desk = context;
    if (error)
        screen_report(desk->screen, error);
    if (plan_tally(desk->plan, ROOT_ENTRY).stale == 0) {
        autosave_start(&desk->autosave);
        return;
    }
    Error failure;
    if (!session_decide(desk->session, &failure))
        screen_report(desk->screen, &failure);
    desk_follow_rules(desk);
}

static void warned(void *context, const Error *error)
{
    Desk *desk = context;
    if (error)
        screen_report(desk->screen, error);
    rows_follow_warnings(&desk->rows, &desk->watch.warnings);
    if (desk->rows.sieve.filter.typed)
        desk_settle(desk);
}

void desk_open(Desk *desk, Screen *screen, Session *session)
{
    Jobs *jobs = &screen->jobs;
    *desk = (Desk){
        .screen = screen,
        .session = session,
        .plan = session->plan,
        .autosave = {.session = session, .screen = screen},
        .stamps = {.session = session, .jobs = jobs, .stamped = stamped, .context = desk},
        .watch = {.plan = session->plan, .jobs = jobs, .found = warned, .context = desk},
        .anchor = NO_ENTRY,
        .warning_cursor = NO_ENTRY,
        .focus = PANE_PLAN,
    };
    preview_init(&desk->preview, desk->plan, jobs);
    autosave_start(&desk->autosave);
    watch_restart(&desk->watch);
    rows_build(&desk->rows, desk->plan);
    if (desk->rows.lines.count > 0) {
        desk_select(desk, desk->rows.lines.items[0]);
        return;
    }
    rows_show_unchanged(&desk->rows, true);
    desk_select(desk, desk->rows.tree.count > 0 ? desk->rows.tree.items[0] : ROOT_ENTRY);
}

static void finish_stamps(Desk *desk, Notes *notes)
{
    Error error;
    jobs_interrupt(&desk->screen->jobs);
    if (!stamps_stop(&desk->stamps) || wait_in_line(desk->screen, "Hashing what was decided",
                                                    stamps_finish, &desk->stamps, &error))
        return;
    if (error.kind != ERROR_CANCELLED)
        notes_add(notes, "%s", error.message);
    notes_add(notes, "some decisions have no hash of their file, and will never show as stale");
}

void desk_close(Desk *desk, Notes *notes)
{
    finish_stamps(desk, notes);
    autosave_finish(&desk->autosave, notes);
    watch_free(&desk->watch);
    stamps_free(&desk->stamps);
    preview_free(&desk->preview);
    rows_free(&desk->rows);
    free(desk->query);
}

void desk_select(Desk *desk, EntryId entry)
{
    Rows *rows = &desk->rows;
    rows_reveal(rows, entry);
    desk->current = entry;
    desk->tree_list.cursor = rows_seek(rows, &rows->tree, entry);
    desk->plan_list.cursor = rows_row_of(rows, walk_line_of(desk->plan, entry));
    if (desk->focus == PANE_PLAN && entry != ROOT_ENTRY && !rows_contain(rows, &rows->lines, entry))
        desk->focus = plan_node(desk->plan, entry, SIDE_NEW) ? PANE_NEW : PANE_OLD;
}

void desk_focus(Desk *desk, Pane pane)
{
    const EntryList *lines = &desk->rows.lines;
    if (pane == PANE_PLAN && lines->count == 0) {
        screen_say(desk->screen, STYLE_PLAIN, "%s",
                   desk->rows.sieve.filter.typed ? "No line matches the filter."
                                                 : "The plan is empty.");
        return;
    }
    desk->focus = pane;
    if (pane == PANE_PLAN)
        desk_select(desk, rows_line_at(&desk->rows, MIN(desk->plan_list.cursor, lines->count - 1)));
}

/* Runs something that opens packages. What it opened before a failure stays open. */
static bool grow_plan(Desk *desk, const char *title, JobRun *run)
{
    Error error;
    jobs_interrupt(&desk->screen->jobs);
    const bool ok = wait_in_line(desk->screen, title, run, desk, &error);
    rows_follow_growth(&desk->rows);
    if (!ok)
        screen_report(desk->screen, &error);
    return ok;
}

static bool open_current(void *context, Work *work, Error *error)
{
    Desk *desk = context;
    return plan_open_package(desk->plan, desk->current, work, error);
}

bool desk_open_current(Desk *desk)
{
    if (walk_is_unopened(desk->plan, desk->current))
        grow_plan(desk, "Looking inside", open_current);
    return plan_entry(desk->plan, desk->current)->child_count > 0;
}

void desk_settle(Desk *desk)
{
    const Rows *rows = &desk->rows;
    const bool in_plan = desk->focus == PANE_PLAN && rows->lines.count > 0;
    EntryId entry = desk->current;
    if (entry != ROOT_ENTRY && sieve_passes(&rows->sieve, entry))
        entry = in_plan ? walk_line_of(desk->plan, entry) : entry;
    else if (in_plan)
        entry = rows_line_at(rows, MIN(desk->plan_list.cursor, rows->lines.count - 1));
    else if (rows->tree.count > 0)
        entry = rows->tree.items[MIN(rows_seek(rows, &rows->tree, entry), rows->tree.count - 1)];
    else
        entry = ROOT_ENTRY;
    desk_select(desk, entry);
}

EntryId desk_entry_at(const Desk *desk, size_t row)
{
    const Rows *rows = &desk->rows;
    if (desk->focus == PANE_PLAN)
        return row < rows->lines.count ? rows_line_at(rows, row) : NO_ENTRY;
    return row < rows->tree.count ? rows->tree.items[row] : NO_ENTRY;
}

RowSpan desk_range(const Desk *desk)
{
    const Rows *rows = &desk->rows;
    const bool in_plan = desk->focus == PANE_PLAN;
    if (desk->anchor == NO_ENTRY)
        return (RowSpan){0};
    const size_t from =
        in_plan ? rows_row_of(rows, desk->anchor) : rows_seek(rows, &rows->tree, desk->anchor);
    const size_t to = in_plan ? desk->plan_list.cursor : desk->tree_list.cursor;
    const size_t count = in_plan ? rows->lines.count : rows->tree.count;
    return (RowSpan){MIN(MIN(from, to), count), MIN(MAX(from, to) + 1, count)};
}

void desk_follow_rules(Desk *desk)
{
    rows_follow_decision(&desk->rows, &desk->session->revised);
    desk->session->revised.count = 0;
    desk_settle(desk);
    autosave_start(&desk->autosave);
    watch_restart(&desk->watch);
}

/* Where the entry is gone, the cursor goes to the next row that is still there. */
static EntryId carry_cursor(const Desk *desk, const EntryId *map)
{
    EntryId entry = desk->current;
    size_t row = desk->focus == PANE_PLAN ? desk->plan_list.cursor : desk->tree_list.cursor;
    while (entry != NO_ENTRY && map[entry] == NO_ENTRY)
        entry = desk_entry_at(desk, ++row);
    return entry == NO_ENTRY ? ROOT_ENTRY : map[entry];
}

void desk_adopt(Desk *desk, Plan *plan)
{
    EntryId *map = walk_map(desk->plan, plan);
    desk->current = carry_cursor(desk, map);
    desk->anchor = desk->warning_cursor = NO_ENTRY;
    desk->searched_packages = false;
    watch_free(&desk->watch);
    preview_free(&desk->preview);
    rows_carry_over(&desk->rows, plan, map);
    session_adopt(desk->session, plan, map);
    free(map);
    desk->watch.plan = desk->plan = plan;
    preview_init(&desk->preview, desk->plan, &desk->screen->jobs);
    desk_follow_rules(desk);
}

static bool open_packages(void *context, Work *work, Error *error)
{
    Desk *desk = context;
    return find_open_packages(desk->plan, work, error);
}

/* Unchanged packages cost a read of every file, so they wait until the rest has no more matches. */
void desk_find(Desk *desk, bool forwards)
{
    if (!desk->query) {
        screen_say(desk->screen, STYLE_PLAIN, "Press / and type what to find.");
        return;
    }
    Found found = find_entry(desk->plan, desk->query, desk->current, forwards);
    if (found.wrapped && !desk->searched_packages) {
        desk->searched_packages = grow_plan(desk, "Searching packages", open_packages);
        found = find_entry(desk->plan, desk->query, desk->current, forwards);
    }
    if (found.entry != NO_ENTRY)
        desk_select(desk, found.entry);
    else if (desk->searched_packages)
        screen_say(desk->screen, STYLE_WARNING, "No name matches %s", desk->query);
}
