#include "core/os/threads.h"

#include <locale.h>

static void *run_in_c_locale(void *argument)
{
    const OsThread *thread = argument;
    /* Where the C runtime has no locale for each thread, setlocale would change the host's. */
    if (_configthreadlocale(_ENABLE_PER_THREAD_LOCALE) != -1)
        setlocale(LC_ALL, "C");
    thread->run(thread->context);
    return NULL;
}

int os_thread_start(OsThread *thread, void (*run)(void *context), void *context)
{
    *thread = (OsThread){.run = run, .context = context};
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, OS_THREAD_STACK_BYTES);
    const int code = pthread_create(&thread->id, &attributes, run_in_c_locale, thread);
    pthread_attr_destroy(&attributes);
    return code;
}

void os_thread_join(OsThread *thread)
{
    pthread_join(thread->id, NULL);
}
