#include "core/base/watch.h"

#include <time.h>

enum {
    SECOND_NS = 1000000000,
    TICK_NS = SECOND_NS / 10
};

void watch_init(Watch *watch)
{
    *watch = (Watch){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, WATCH_TICK};
}

void watch_destroy(Watch *watch)
{
    pthread_cond_destroy(&watch->changed);
    pthread_mutex_destroy(&watch->lock);
}

static void wait_for_event(Watch *watch)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec += (until.tv_nsec + TICK_NS) / SECOND_NS;
    until.tv_nsec = (until.tv_nsec + TICK_NS) % SECOND_NS;
    int status = 0;
    while (watch->pending == WATCH_TICK && status == 0)
        status = pthread_cond_timedwait(&watch->changed, &watch->lock, &until);
}

/* The lock is held throughout, so no step begins while the watcher reads the last one's counts. */
void watch_run(Watch *watch, Watcher *watcher, void *context)
{
    pthread_mutex_lock(&watch->lock);
    for (WatchEvent event = WATCH_TICK; event != WATCH_OVER;) {
        wait_for_event(watch);
        event = watch->pending;
        watcher(context, event);
        watch->pending = WATCH_TICK;
        pthread_cond_broadcast(&watch->changed);
    }
    pthread_mutex_unlock(&watch->lock);
}

void watch_tell(Watch *watch, WatchEvent event)
{
    pthread_mutex_lock(&watch->lock);
    watch->pending = event;
    pthread_cond_broadcast(&watch->changed);
    while (watch->pending != WATCH_TICK)
        pthread_cond_wait(&watch->changed, &watch->lock);
    pthread_mutex_unlock(&watch->lock);
}
