#include "ui/views/history.h"

#include <string.h>

#include "studio/releases/trail.h"
#include "ui/kit/wait.h"
#include "ui/views/entry.h"
#include "ui/views/glance.h"
#include "ui/views/picker.h"

enum {
    HASH_DIGITS = 8
};

/* The job looks at one version at a time, so that rows fill in as they are found. */
typedef struct {
    Screen *screen;
    const Picker *picker;
    Trail trail;
    Sighting sighting; /* the job's */
    Job job;
    List list;
    int name_width;
} History;

typedef struct {
    const History *history;
    Plan *plan;
    EntryId ends[SIDE_COUNT];
} Inspection;

static bool look(void *context, Work *work, Error *error)
{
    History *history = context;
    return trail_look(&history->trail, &history->sighting, work, error);
}

static void looked(void *context, const Error *error)
{
    History *history = context;
    if (!error)
        trail_record(&history->trail, &history->sighting);
    if (history->trail.next != NO_VERSION)
        jobs_start(&history->screen->jobs, &history->job);
}

static void draw_change(const Sighting *sighting, TrailStep step, Pen *pen)
{
    static const char *const words[CHANGE_COUNT] = {[CHANGE_ADD] = "added",
                                                    [CHANGE_DELETE] = "removed",
                                                    [CHANGE_REPLACE] = "changed",
                                                    [CHANGE_MOVE] = "moved",
                                                    [CHANGE_MODE] = "mode"};
    const char *present = step.before == NO_VERSION ? "present" : "same";
    if (step.change == CHANGE_NONE)
        pen_printf(pen, STYLE_DIM, "  %-8s", sighting->state.present ? present : "absent");
    else
        pen_printf(pen, entry_change_style(step.change), "%s %-8s",
                   entry_change_sign(pen->canvas, step.change), words[step.change]);
}

static void draw_state(const PathState *state, Pen *pen)
{
    pen_printf(pen, STYLE_PLAIN, "%9s  ", text_size(state->size).text);
    if (state->kind == NODE_FILE)
        pen_printf(pen, STYLE_DIM, "%.*s", HASH_DIGITS, digest_hex(&state->content).text);
    else
        pen_text(pen, STYLE_DIM, state->kind == NODE_LINK ? "symlink" : "folder");
}

static void draw_sighting(const Sighting *sighting, TrailStep step, Pen pen)
{
    if (sighting->trouble) {
        pen_text(&pen, STYLE_WARNING, "? unknown  ");
        pen_text_tail(&pen, STYLE_PLAIN, sighting->trouble);
        return;
    }
    draw_change(sighting, step, &pen);
    if (sighting->state.present)
        draw_state(&sighting->state, &pen);
    if (step.from) {
        pen_text(&pen, STYLE_DIM, "  was ");
        pen_text_tail(&pen, STYLE_PLAIN, step.from);
    }
}

static void draw_row(void *context, size_t row, Pen pen)
{
    const History *history = context;
    const Pen whole = pen;
    pen_text(&pen, STYLE_PLAIN, row == history->list.cursor ? "> " : "  ");
    picker_draw_name(history->picker, row, history->name_width, &pen);
    if (trail_is_settled(&history->trail, row)) {
        draw_sighting(&history->trail.sightings[row], trail_step(&history->trail, row), pen);
    } else {
        pen_skip(&pen, 2);
        pen_glyph(&pen, STYLE_DIM, GLYPH_ELLIPSIS);
    }
    if (row == history->list.cursor)
        pen_restyle(whole, STYLE_CURSOR);
}

static void draw(void *state, Area area)
{
    History *history = state;
    const Releases *releases = history->picker->releases;
    const Area title = area_take_top(&area, area.height > 1);
    history->name_width = picker_name_width(releases, area);
    list_draw(&history->list, releases->versions.count, area, draw_row, history);
    list_draw_title(&history->list, title, "History of", history->trail.path);
}

static void draw_status(void *state, Pen pen)
{
    const History *history = state;
    const Trail *trail = &history->trail;
    const size_t count = trail->releases->versions.count;
    if (trail->next != NO_VERSION) {
        pen_printf(&pen, STYLE_PLAIN, " Reading %s.",
                   trail->releases->versions.items[trail->next].name);
        return;
    }
    size_t changes = 0, unknown = 0;
    for (size_t i = 0; i < count; i++) {
        changes += trail_step(trail, i).change != CHANGE_NONE;
        unknown += trail->sightings[i].trouble != NULL;
    }
    pen_printf(&pen, STYLE_PLAIN, " %zu change%s in %zu versions.", changes, text_plural(changes),
               count);
    const Sighting *here = &trail->sightings[history->list.cursor];
    if (here->unfollowed)
        pen_printf(&pen, STYLE_WARNING, " No move was looked for: %s", here->unfollowed);
    else if (unknown > 0)
        pen_printf(&pen, STYLE_WARNING, " %zu unknown: a change there shows in the next.", unknown);
    else if (here->state.present && strcmp(here->path, trail->path) != 0)
        pen_printf(&pen, STYLE_PLAIN, " Here it is %s", here->path);
}

static bool compare(void *context, Work *work, Error *error)
{
    Inspection *inspection = context;
    const History *history = inspection->history;
    return trail_compare(&history->trail, history->list.cursor, &inspection->plan, inspection->ends,
                         work, error) &&
           (inspection->ends[SIDE_OLD] != NO_ENTRY || inspection->ends[SIDE_NEW] != NO_ENTRY ||
            error_set(error, "It is no longer in these versions."));
}

static const char *why_not_inspect(const Trail *trail, size_t version)
{
    if (!trail_is_settled(trail, version))
        return "This version is still being read.";
    const TrailStep step = trail_step(trail, version);
    if (trail->sightings[version].trouble)
        return trail->sightings[version].trouble;
    if (step.before == NO_VERSION)
        return "There is no earlier version to compare this one with.";
    if (step.change == CHANGE_MOVE)
        return "It only moved in this version: its content is the same.";
    return step.change == CHANGE_NONE ? "It did not change in this version." : NULL;
}

static void inspect(History *history)
{
    Error error;
    Inspection inspection = {.history = history};
    const char *obstacle = why_not_inspect(&history->trail, history->list.cursor);
    if (obstacle) {
        screen_say(history->screen, STYLE_PLAIN, "%s", obstacle);
    } else if (wait_in_line(history->screen, "Comparing", compare, &inspection, &error)) {
        const Side side = inspection.ends[SIDE_NEW] != NO_ENTRY ? SIDE_NEW : SIDE_OLD;
        glance_open(history->screen, inspection.plan, inspection.ends[side], NULL);
    } else {
        plan_free(inspection.plan);
        screen_report(history->screen, &error);
    }
}

static void act(void *state, KeyAction action)
{
    History *history = state;
    if (action == ACTION_INSPECT)
        inspect(history);
    else
        list_act(&history->list, action);
}

static void destroy(void *state)
{
    History *history = state;
    jobs_drop(&history->screen->jobs, &history->job);
    sighting_free(&history->sighting);
    trail_free(&history->trail);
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
    const Side side = plan_node(browser->plan, browser->current, SIDE_NEW) ? SIDE_NEW : SIDE_OLD;
    char *path = plan_path_text(browser->plan, browser->current);
    History *history = memory_alloc(sizeof *history);
    *history = (History){
        .screen = browser->screen,
        .picker = picker,
        .trail = trail_start(picker->releases, picker->reading, path, picker->picked[side]),
        .job = {.run = look, .done = looked, .context = history},
        .list = {.cursor = picker->picked[SIDE_NEW]},
    };
    free(path);
    jobs_start(&browser->screen->jobs, &history->job);
    screen_push(browser->screen, &type, history);
}
