#include "ui/kit/wait.h"

#include <inttypes.h>
#include <poll.h>
#include <time.h>

#include "core/base/arithmetic.h"

enum {
    TICK_MILLISECONDS = 100,
    UNNOTICED_MILLISECONDS = 200,
    BOX_WIDTH = 72,
    BOX_HEIGHT = 6
};

/* A rate over less time than this is noise. */
#define SECONDS_FOR_RATE 0.5
#define FRACTION_FOR_ESTIMATE 0.001

typedef struct {
    Screen *screen;
    const char *title;
    bool full;
    Job job;
    const char *phase; /* and when it was first seen: */
    double phase_start;
} Wait;

typedef struct {
    Buffer counts, pace;
    double fraction; /* negative if it is not known */
} Reading;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void describe_pace(Reading *reading, uint64_t bytes, double seconds)
{
    if (seconds < SECONDS_FOR_RATE)
        return;
    if (bytes > 0)
        buffer_printf(&reading->pace, "%s/s   ",
                      text_size((uint64_t)((double)bytes / seconds)).text);
    if (reading->fraction > FRACTION_FOR_ESTIMATE) {
        const unsigned left = (unsigned)(seconds / reading->fraction - seconds) + 1;
        buffer_printf(&reading->pace, "%u:%02u left", left / 60, left % 60);
    }
}

static Reading take_reading(Wait *wait)
{
    const Progress *progress = &wait->job.work.progress;
    const char *phase = progress->phase;
    if (phase != wait->phase) {
        wait->phase = phase;
        wait->phase_start = now();
    }
    const uint64_t files = progress->files, files_total = progress->files_total;
    const uint64_t bytes = progress->bytes, bytes_total = progress->bytes_total;
    Reading reading = {.fraction = -1};
    buffer_printf(&reading.counts, "%" PRIu64, files);
    if (files_total > 0) {
        buffer_printf(&reading.counts, " of %" PRIu64, files_total);
        reading.fraction = (double)files / (double)files_total;
    }
    buffer_printf(&reading.counts, " files   %s", text_size(bytes).text);
    if (bytes_total > 0) {
        buffer_printf(&reading.counts, " of %s", text_size(bytes_total).text);
        reading.fraction = (double)bytes / (double)bytes_total;
    }
    reading.fraction = MIN(reading.fraction, 1);
    describe_pace(&reading, bytes, now() - wait->phase_start);
    return reading;
}

static void draw_full(const Wait *wait, const Reading *reading)
{
    Area area = terminal_begin(wait->screen->terminal, &wait->screen->canvas);
    actions_draw_bar(KEYMAP_WAIT, area_pen(area_take_bottom(&area, area.height > 1), 0));
    area_take_top(&area, (area.height - BOX_HEIGHT) / 2);
    area_take_left(&area, MAX((area.width - BOX_WIDTH) / 2, 1));
    Area box = area_take_left(&area, MIN(BOX_WIDTH, area.width - 1));

    Pen pen = area_pen(box, 0);
    pen_text_head(&pen, STYLE_BOLD, wait->title);
    pen = area_pen(box, 2);
    const char *phase = wait->phase ? wait->phase : "starting";
    pen_text(&pen, STYLE_PLAIN, wait->job.work.progress.cancelled ? "stopping" : phase);
    pen = area_pen(box, 4);
    pen_printf(&pen, STYLE_PLAIN, "%s   %s", buffer_text(&reading->counts),
               buffer_text(&reading->pace));

    area_take_top(&box, 3);
    Area bar = area_take_top(&box, 1);
    area_fill(area_take_left(&bar, (int)(reading->fraction * bar.width)), STYLE_KEY,
              GLYPH_BAR_FULL);
    area_fill(bar, STYLE_DIM, GLYPH_BAR_EMPTY);
}

static void draw_line(const Wait *wait, const Reading *reading)
{
    Canvas *canvas = &wait->screen->canvas;
    if (!terminal_fits(canvas))
        terminal_begin(wait->screen->terminal, canvas);
    canvas->caret_y = -1;
    Pen pen = area_pen(canvas_area(canvas), canvas->height - 1);
    pen_clear(pen);
    actions_draw_bar(KEYMAP_WAIT, pen_take_right(&pen, (int)sizeof " q cancel"));
    pen_printf(&pen, STYLE_BOLD, " %s   ", wait->title);
    pen_printf(&pen, STYLE_PLAIN, "%s   %s", buffer_text(&reading->counts),
               buffer_text(&reading->pace));
}

static void show(Wait *wait)
{
    Reading reading = take_reading(wait);
    (wait->full ? draw_full : draw_line)(wait, &reading);
    terminal_show(wait->screen->terminal, &wait->screen->canvas);
    buffer_free(&reading.counts);
    buffer_free(&reading.pace);
}

static void read_keys(Wait *wait)
{
    Screen *screen = wait->screen;
    for (Key key; (key = terminal_key()) != KEYS_NONE;) {
        if (actions_find(KEYMAP_WAIT, key) == ACTION_BACK) {
            job_cancel(&wait->job);
            screen->typed_ahead.count = 0;
        } else if (!wait->full) {
            array_push(&screen->typed_ahead, key);
        }
    }
}

static bool has_finished(const Wait *wait)
{
    jobs_drain(&wait->screen->jobs);
    return wait->job.finished;
}

static bool await(Wait *wait, Error *error)
{
    Screen *screen = wait->screen;
    struct pollfd wake = {.fd = screen->jobs.wake[0], .events = POLLIN};
    jobs_complete_essential(&screen->jobs);
    wait->phase_start = now();
    jobs_start(&screen->jobs, &wait->job);
    while (!wait->full && !has_finished(wait) && poll(&wake, 1, UNNOTICED_MILLISECONDS) > 0)
        continue;
    while (!has_finished(wait) && !terminal_is_ending()) {
        read_keys(wait);
        show(wait);
        terminal_wait(screen->terminal, wake.fd, TICK_MILLISECONDS, true);
    }
    jobs_drop(&screen->jobs, &wait->job);
    if (!wait->job.ok)
        *error = wait->job.error;
    return wait->job.ok;
}

bool wait_in_full(Screen *screen, const char *title, JobRun *run, void *context, Error *error)
{
    Wait wait = {
        .screen = screen, .title = title, .full = true, .job = {.run = run, .context = context}};
    return await(&wait, error);
}

bool wait_in_line(Screen *screen, const char *title, JobRun *run, void *context, Error *error)
{
    Wait wait = {.screen = screen, .title = title, .job = {.run = run, .context = context}};
    return await(&wait, error);
}
