/* A stretch of long work in a command: it shows progress, and a signal stops it cleanly. */
#ifndef SHIPDIFF_CLI_TASK_H
#define SHIPDIFF_CLI_TASK_H

#include <pthread.h>
#include <signal.h>

#include "cli/request.h"

enum {
    TASK_SIGNAL_COUNT = 3
};

typedef struct {
    Work work;
    struct sigaction earlier[TASK_SIGNAL_COUNT];
    bool has_meter;
    pthread_t meter;
    int stop_meter; /* an eventfd */
} Task;

/* One task runs at a time, and nothing may be printed until it is finished. */
void task_start(Task *task, const Request *request);
void task_finish(Task *task);

#endif
