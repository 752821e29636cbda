/* Threads that take nothing over from the process. core/base uses this, and it none of that. */
#ifndef SHIPDIFF_CORE_OS_THREADS_H
#define SHIPDIFF_CORE_OS_THREADS_H

#include <pthread.h>

enum {
    OS_THREAD_STACK_BYTES = 8 << 20
};

/* Stays in place until the thread is joined. */
typedef struct {
    void (*run)(void *context);
    void *context;
    pthread_t id;
} OsThread;

/*
 * The thread has a stack of OS_THREAD_STACK_BYTES and the "C" locale, and takes no signal but for a
 * crash. Gives 0, or an errno value.
 */
int os_thread_start(OsThread *thread, void (*run)(void *context), void *context);
void os_thread_join(OsThread *thread);

#endif
