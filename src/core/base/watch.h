/* Lets one thread look at another's work: at intervals, and whenever the worker asks it to. */
#ifndef SHIPDIFF_CORE_BASE_WATCH_H
#define SHIPDIFF_CORE_BASE_WATCH_H

#include <pthread.h>
#include <stdbool.h>

typedef enum {
    WATCH_TICK,
    WATCH_STEP_BEGAN,
    WATCH_STEP_ENDED,
    WATCH_OVER,
} WatchEvent;

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    WatchEvent pending; /* WATCH_TICK for none */
} Watch;

typedef void Watcher(void *context, WatchEvent event);

void watch_init(Watch *watch);
void watch_destroy(Watch *watch);

/* Calls `watcher` with each event, and a tick ten times a second, until WATCH_OVER. */
void watch_run(Watch *watch, Watcher *watcher, void *context);
/* Returns once the watcher has dealt with `event`, so that it misses no step, however short. */
void watch_tell(Watch *watch, WatchEvent event);

#endif
