#include "cli/task.h"

#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "core/base/arithmetic.h"

#define ERASE_TO_END "\033[K"

enum {
    FIRST_DRAW_MS = 500,
    REDRAW_MS = 100
};

static const int stop_signals[TASK_SIGNAL_COUNT] = {SIGINT, SIGTERM, SIGHUP};

/* A signal handler has no other way to it. */
static _Atomic(Progress *) running;

static void cancel(int number)
{
    (void)number;
    Progress *progress = running;
    if (progress)
        progress->cancelled = true;
}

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

/* The line is cut short of the last column: one that wrapped could not be drawn over. */
static void draw(const Progress *progress)
{
    struct winsize screen = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &screen);
    Buffer line = {0};
    describe(progress, &line);
    fprintf(stderr, "\r%.*s" ERASE_TO_END, (screen.ws_col > 0 ? screen.ws_col : 80) - 1,
            buffer_text(&line));
    buffer_free(&line);
}

static bool is_in_background(void)
{
    const pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return foreground > 0 && foreground != getpgrp();
}

static void *run_meter(void *argument)
{
    const Task *task = argument;
    struct pollfd stop = {.fd = task->stop_meter, .events = POLLIN};
    bool drawn = false;
    while (poll(&stop, 1, drawn ? REDRAW_MS : FIRST_DRAW_MS) <= 0) {
        if (is_in_background())
            continue;
        draw(&task->work.progress);
        drawn = true;
    }
    if (drawn)
        fputs("\r" ERASE_TO_END, stderr);
    return NULL;
}

/* The work goes on without a meter if there is no means for one. */
static void start_meter(Task *task)
{
    const char *terminal = getenv("TERM");
    if (!isatty(STDERR_FILENO) || (terminal && strcmp(terminal, "dumb") == 0))
        return;
    task->stop_meter = eventfd(0, EFD_CLOEXEC);
    if (task->stop_meter < 0)
        return;
    task->has_meter = pthread_create(&task->meter, NULL, run_meter, task) == 0;
    if (!task->has_meter)
        close(task->stop_meter);
}

void task_start(Task *task, const Request *request)
{
    *task = (Task){.work.jobs = request->jobs};
    running = &task->work.progress;
    const struct sigaction action = {.sa_handler = cancel, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < TASK_SIGNAL_COUNT; i++) {
        sigaction(stop_signals[i], NULL, &task->earlier[i]);
        /* What nohup has ignored stays ignored. */
        if (task->earlier[i].sa_handler != SIG_IGN)
            sigaction(stop_signals[i], &action, NULL);
    }
    if (!request->quiet)
        start_meter(task);
}

void task_finish(Task *task)
{
    if (task->has_meter) {
        eventfd_write(task->stop_meter, 1);
        pthread_join(task->meter, NULL);
        close(task->stop_meter);
    }
    for (size_t i = 0; i < TASK_SIGNAL_COUNT; i++)
        sigaction(stop_signals[i], &task->earlier[i], NULL);
    running = NULL;
}
