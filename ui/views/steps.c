#include "ui/views/steps.h"

#include "ui/kit/list.h"
#include "ui/kit/wait.h"

typedef struct {
    const BundleJob *job;
    BundleStep first, last;
    Notes *report;
} Run;

typedef struct {
    char *title;
    Notes report;
    char *failure; /* or NULL */
    /* The failure, then the report, wrapped to `width`. */
    Notes lines;
    size_t failure_lines;
    int width;
    List list;
} Page;

const char *step_name(BundleStep step)
{
    static const char *const names[] = {"pack", "md5", "number", "seal"};
    return names[step];
}

static void wrap(Page *page, Area area)
{
    notes_free(&page->lines);
    page->width = area.width;
    if (page->failure)
        canvas_wrap(area.canvas, page->failure, area.width - 2, &page->lines);
    page->failure_lines = page->lines.count;
    for (size_t i = 0; i < page->report.count; i++)
        canvas_wrap(area.canvas, page->report.items[i], area.width - 2, &page->lines);
}

static void draw_line(void *context, size_t row, Pen pen)
{
    const Page *page = context;
    pen_skip(&pen, 1);
    pen_text(&pen, row < page->failure_lines ? STYLE_ERROR : STYLE_PLAIN, page->lines.items[row]);
}

static void draw(void *state, Area area)
{
    Page *page = state;
    const Area title = area_take_top(&area, area.height > 1);
    if (page->width != area.width)
        wrap(page, area);
    list_draw(&page->list, page->lines.count, area, draw_line, page);
    list_draw_title(&page->list, title, page->title, NULL);
}

static void draw_status(void *state, Pen pen)
{
    const Page *page = state;
    if (page->failure)
        pen_text(&pen, STYLE_ERROR, " Not finished. Any step can safely be run again.");
    else
        pen_text(&pen, STYLE_GOOD, " Done.");
}

static void act(void *state, KeyAction action)
{
    Page *page = state;
    list_act(&page->list, action);
}

static void destroy(void *state)
{
    Page *page = state;
    notes_free(&page->lines);
    notes_free(&page->report);
    free(page->failure);
    free(page->title);
    free(page);
}

static bool run(void *context, Work *work, Error *error)
{
    const Run *steps = context;
    return bundles_run(steps->job, steps->first, steps->last, steps->report, work, error);
}

void steps_run(Screen *screen, const BundleJob *job, BundleStep first, BundleStep last, Notes *done)
{
    static const ViewType type = {.keymap = KEYMAP_STEPS,
                                  .draw = draw,
                                  .draw_status = draw_status,
                                  .act = act,
                                  .destroy = destroy};
    const char *platform = job->platform->name;
    Page *page = memory_zeroed(1, sizeof *page);
    page->list.pager = true;
    page->title = first == last
                      ? string_format("%s: %s", platform, step_name(first))
                      : string_format("%s: %s to %s", platform, step_name(first), step_name(last));
    Error error;
    if (!wait_in_full(screen, page->title, run,
                      &(Run){.job = job, .first = first, .last = last, .report = &page->report},
                      &error))
        page->failure = string_copy(error.message);
    for (size_t i = 0; i < page->report.count; i++)
        notes_add(done, "%s: %s", platform, page->report.items[i]);
    screen_push(screen, &type, page);
}
