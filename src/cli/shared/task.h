/* A stretch of long work in a command: it shows progress, and a signal stops it cleanly. */
#ifndef SHIPDIFF_CLI_SHARED_TASK_H
#define SHIPDIFF_CLI_SHARED_TASK_H

#include "cli/shared/request.h"
#include "core/os/threads.h"
#include "player/api/phases.h"

typedef struct {
    Work work;
    bool is_watched;
    Watch watch;
    OsThread watcher;
    PhaseMeter json; /* for --progress=json */
    unsigned ticks;  /* for the status line, like `drawn` */
    bool drawn;
} Task;

/* One task runs at a time, and nothing may be printed until it is finished. */
void task_start(Task *task, const Request *request);
void task_finish(Task *task);

#endif
