#include "ui/views/history.h"

#include "studio/releases/path_state.h"
#include "ui/views/entry.h"
#include "ui/views/picker.h"

enum {
    HASH_DIGITS = 8
};

typedef struct {
    PathState state;
    char *trouble; /* why the state is not known, or NULL */
    Change change; /* since the last version that is known */
    bool first;    /* no earlier version is known */
} VersionState;

/* The job looks at one version at a time, so that rows fill in as they are found. */
typedef struct {
    Screen *screen;
    const Picker *picker;
    char *path;
    VersionState *findings; /* one for each version; the job owns the one at `found` */
    size_t count, found;
    const PathState *last_known;
    Job job;
    List list;
    int name_width;
} History;

static bool look(void *context, Work *work, Error *error)
{
    History *history = context;
    return path_state_read(history->picker->releases->versions.items[history->found].path,
                           history->path, history->picker->reading,
                           &history->findings[history->found].state, work, error);
}

static void record(History *history, const Error *error)
{
    VersionState *finding = &history->findings[history->found++];
    if (error) {
        finding->trouble = string_copy(error->message);
        return;
    }
    finding->first = !history->last_known;
    if (history->last_known)
        finding->change = path_state_change(history->last_known, &finding->state);
    history->last_known = &finding->state;
}

static void looked(void *context, const Error *error)
{
    History *history = context;
    if (!error || error->kind != ERROR_CANCELLED)
        record(history, error);
    if (history->found < history->count)
        jobs_start(&history->screen->jobs, &history->job);
}

static void draw_change(const VersionState *finding, Pen *pen)
{
    static const char *const words[CHANGE_COUNT] = {[CHANGE_ADD] = "added",
                                                    [CHANGE_DELETE] = "removed",
                                                    [CHANGE_REPLACE] = "changed",
                                                    [CHANGE_MODE] = "mode"};
    const Change change = finding->change;
    const char *present = finding->first ? "present" : "same";
    if (change == CHANGE_NONE)
        pen_printf(pen, STYLE_DIM, "  %-8s", finding->state.present ? present : "absent");
    else
        pen_printf(pen, entry_change_style(change), "%s %-8s",
                   entry_change_sign(pen->canvas, change), words[change]);
}

static void draw_state(const PathState *state, Pen *pen)
{
    pen_printf(pen, STYLE_PLAIN, "%9s  ", text_size(state->size).text);
    if (state->kind == NODE_FILE)
        pen_printf(pen, STYLE_DIM, "%.*s", HASH_DIGITS, digest_hex(&state->content).text);
    else
        pen_text(pen, STYLE_DIM, state->kind == NODE_LINK ? "symlink" : "folder");
}

static void draw_row(void *context, size_t row, Pen pen)
{
    const History *history = context;
    const VersionState *finding = &history->findings[row];
    pen_skip(&pen, 2);
    picker_draw_name(history->picker, row, history->name_width, &pen);
    if (row >= history->found) {
        pen_skip(&pen, 2);
        pen_glyph(&pen, STYLE_DIM, GLYPH_ELLIPSIS);
    } else if (finding->trouble) {
        pen_text(&pen, STYLE_WARNING, "? unknown  ");
        pen_text_tail(&pen, STYLE_PLAIN, finding->trouble);
    } else {
        draw_change(finding, &pen);
        if (finding->state.present)
            draw_state(&finding->state, &pen);
    }
}

static void draw(void *state, Area area)
{
    History *history = state;
    const Area title = area_take_top(&area, area.height > 1);
    history->name_width = picker_name_width(history->picker->releases, area);
    list_draw(&history->list, history->count, area, draw_row, history);
    list_draw_title(&history->list, title, "History of", history->path);
}

static void draw_status(void *state, Pen pen)
{
    const History *history = state;
    if (history->found < history->count) {
        pen_printf(&pen, STYLE_PLAIN, " Reading version %zu of %zu.", history->found + 1,
                   history->count);
        return;
    }
    size_t changes = 0, unknown = 0;
    for (size_t i = 0; i < history->count; i++) {
        changes += history->findings[i].change != CHANGE_NONE;
        unknown += history->findings[i].trouble != NULL;
    }
    pen_printf(&pen, STYLE_PLAIN, " %zu change%s in %zu versions.", changes, text_plural(changes),
               history->count);
    if (unknown > 0)
        pen_printf(&pen, STYLE_WARNING, " %zu unknown: a change there shows in the next.", unknown);
}

static void act(void *state, KeyAction action)
{
    History *history = state;
    list_act(&history->list, action);
}

static void destroy(void *state)
{
    History *history = state;
    jobs_drop(&history->screen->jobs, &history->job);
    for (size_t i = 0; i < history->found; i++)
        free(history->findings[i].trouble);
    free(history->findings);
    free(history->path);
    free(history);
}

void history_open(BrowserState *browser)
{
    static const ViewType type = {.keymap = KEYMAP_HISTORY,
                                  .draw = draw,
                                  .draw_status = draw_status,
                                  .act = act,
                                  .destroy = destroy};
    const Picker *picker = browser->session->picker;
    if (!picker) {
        screen_say(browser->screen, STYLE_PLAIN,
                   "History needs a folder of versions: shipdiff browse RELEASES");
        return;
    }
    const size_t count = picker->releases->versions.count;
    History *history = memory_alloc(sizeof *history);
    *history = (History){
        .screen = browser->screen,
        .picker = picker,
        .path = plan_path_text(browser->plan, browser->current),
        .findings = memory_zeroed(count, sizeof *history->findings),
        .count = count,
        .job = {.run = look, .done = looked, .context = history},
        .list = {.pager = true},
    };
    jobs_start(&browser->screen->jobs, &history->job);
    screen_push(browser->screen, &type, history);
}
