#include "core/os/threads.h"

#include <locale.h>
#include <signal.h>

static void *run_in_c_locale(void *argument)
{
    const OsThread *thread = argument;
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    const locale_t earlier = uselocale(plain);
    thread->run(thread->context);
    uselocale(earlier);
    if (plain)
        freelocale(plain);
    return NULL;
}

/* With SIGXFSZ and SIGPIPE blocked, the write that would raise one just fails. */
static void block_signals(sigset_t *earlier)
{
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    sigset_t blocked;
    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof crashes / sizeof *crashes; i++)
        sigdelset(&blocked, crashes[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, earlier);
}

int os_thread_start(OsThread *thread, void (*run)(void *context), void *context)
{
    *thread = (OsThread){.run = run, .context = context};
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, OS_THREAD_STACK_BYTES);
    sigset_t earlier;
    block_signals(&earlier);
    const int code = pthread_create(&thread->id, &attributes, run_in_c_locale, thread);
    pthread_sigmask(SIG_SETMASK, &earlier, NULL);
    pthread_attr_destroy(&attributes);
    return code;
}

void os_thread_join(OsThread *thread)
{
    pthread_join(thread->id, NULL);
}
