#include "cli/shared/task.h"

#include <inttypes.h>

#include "cli/shared/json_lines.h"
#include "core/base/arithmetic.h"
#include "core/os/terminal.h"

enum {
    TICKS_BEFORE_DRAWING = 5
};

static void describe(const Progress *progress, Buffer *out)
{
    const char *phase = progress->cancelled ? "stopping" : progress->phase;
    const uint64_t files = progress->files, files_total = progress->files_total;
    const uint64_t bytes = progress->bytes, bytes_total = progress->bytes_total;
    const uint64_t done = bytes_total > 0 ? bytes : files;
    const uint64_t total = bytes_total > 0 ? bytes_total : files_total;
    buffer_append_text(out, phase ? phase : "starting");
    if (total > 0)
        buffer_printf(out, "  %.0f%%", 100 * (double)MIN(done, total) / (double)total);
    if (files_total > 0)
        buffer_printf(out, "  %" PRIu64 " of %" PRIu64 " file%s", MIN(files, files_total),
                      files_total, text_plural(files_total));
    else if (files > 0)
        buffer_printf(out, "  %" PRIu64 " file%s", files, text_plural(files));
    if (bytes > 0)
        buffer_printf(out, "  %s", text_size(bytes).text);
}

static void draw_status(void *context, WatchEvent event)
{
    Task *task = context;
    if (event == WATCH_OVER && task->drawn) {
        os_draw_status_line("");
    } else if (event == WATCH_TICK && ++task->ticks >= TICKS_BEFORE_DRAWING) {
        Buffer line = {0};
        describe(&task->work.progress, &line);
        task->drawn |= os_draw_status_line(buffer_text(&line));
        buffer_free(&line);
    }
}

static void watch_task(void *context)
{
    Task *task = context;
    if (task->json.report)
        watch_run(&task->watch, phase_meter_look, &task->json);
    else
        watch_run(&task->watch, draw_status, task);
}

void task_start(Task *task, const Request *request)
{
    *task = (Task){.work.jobs = request->jobs};
    os_catch_interrupts(&task->work.progress.cancelled);
    watch_init(&task->watch);
    if (request->json_progress)
        task->json = (PhaseMeter){.progress = &task->work.progress, .report = json_print_progress};
    /* The work goes on unwatched if there is no thread to spare. */
    if (request->json_progress || (!request->quiet && os_has_status_line()))
        task->is_watched = os_thread_start(&task->watcher, watch_task, task) == 0;
    if (request->json_progress && task->is_watched)
        task->work.watch = &task->watch;
}

void task_finish(Task *task)
{
    if (task->is_watched) {
        watch_tell(&task->watch, WATCH_OVER);
        os_thread_join(&task->watcher);
    }
    task->work.watch = NULL;
    watch_destroy(&task->watch);
    os_release_interrupts();
}
