#include "ui/views/desk.h"

#include <sys/param.h>

#include "ui/kit/wait.h"
#include "ui/model/find.h"
#include "ui/model/walk.h"

static void report(Desk *desk, const Error *error)
{
    if (error->kind != ERROR_CANCELLED)
        screen_say(desk->screen, STYLE_ERROR, "%s", error->message);
}

void desk_save(Desk *desk)
{
    Error error;
    if (!session_save(desk->session, &error))
        report(desk, &error);
}

static void stamped(void *context, const Error *error)
{
    if (error)
        report(context, error);
    desk_save(context);
}

void desk_init(Desk *desk, Screen *screen, Session *session)
{
    *desk = (Desk){screen, session, session->plan, .focus = PANE_PLAN};
    desk->stamps = (Stamps){session, &screen->jobs, stamped, .context = desk};
    preview_init(&desk->preview, desk->plan, &screen->jobs);
    rows_build(&desk->rows, desk->plan);
    if (desk->rows.lines.count > 0) {
        desk_select(desk, desk->rows.lines.items[0]);
        return;
    }
    rows_show_unchanged(&desk->rows, true);
    desk_select(desk, desk->rows.tree.count > 0 ? desk->rows.tree.items[0] : ROOT_ENTRY);
}

void desk_free(Desk *desk)
{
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
    desk->plan_list.cursor = rows_seek(rows, &rows->lines, walk_line_of(desk->plan, entry));
    if (desk->focus == PANE_PLAN && !rows_contain(rows, &rows->lines, entry))
        desk->focus = plan_node(desk->plan, entry, SIDE_NEW) ? PANE_NEW : PANE_OLD;
}

void desk_focus(Desk *desk, Pane pane)
{
    const RowList *lines = &desk->rows.lines;
    if (pane == PANE_PLAN && lines->count == 0) {
        screen_say(desk->screen, STYLE_PLAIN, "The plan is empty.");
        return;
    }
    desk->focus = pane;
    if (pane == PANE_PLAN)
        desk_select(desk, lines->items[MIN(desk->plan_list.cursor, lines->count - 1)]);
}

/* Runs something that opens packages. What it opened before a failure stays open. */
static bool grow_plan(Desk *desk, const char *title, JobRun *run)
{
    Error error;
    jobs_interrupt(&desk->screen->jobs);
    const bool ok = wait_in_line(desk->screen, title, run, desk, &error);
    rows_follow_growth(&desk->rows);
    if (!ok)
        report(desk, &error);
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

static void follow_rules(Desk *desk, EntryId entry)
{
    rows_follow_decision(&desk->rows);
    desk_select(desk, entry);
    desk_save(desk);
}

void desk_decide(Desk *desk, Wish wish)
{
    if (wish == WISH_NONE) {
        screen_say(desk->screen, STYLE_WARNING, "%s",
                   plan_entry(desk->plan, desk->current)->look_only
                       ? "This goes with its deleted package. Decide on the package."
                       : "Nothing has changed here. f forces it into the patch.");
        return;
    }
    Error error;
    const size_t made_before = desk->session->rules.made.count;
    jobs_interrupt(&desk->screen->jobs);
    session_begin_step(desk->session, desk->current);
    if (!decide_entry(desk->session, desk->current, wish, &error))
        report(desk, &error);
    follow_rules(desk, desk->current);
    stamps_add_new_rules(&desk->stamps, made_before);
}

static void retrace(Desk *desk, EntryId (*step)(Session *), const char *verb, const char *done)
{
    jobs_interrupt(&desk->screen->jobs);
    const EntryId entry = step(desk->session);
    if (entry == NO_ENTRY) {
        screen_say(desk->screen, STYLE_PLAIN, "Nothing to %s.", verb);
        return;
    }
    char *path = plan_path_text(desk->plan, entry);
    screen_say(desk->screen, STYLE_PLAIN, "%s the decision on %s.", done, path);
    free(path);
    Error error;
    if (!session_decide(desk->session, &error))
        report(desk, &error);
    follow_rules(desk, entry);
}

void desk_undo(Desk *desk)
{
    retrace(desk, session_undo, "undo", "Undid");
}

void desk_redo(Desk *desk)
{
    retrace(desk, session_redo, "redo", "Redid");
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
