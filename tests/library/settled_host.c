/* A host with settings of its own. It applies each patch, and names any setting that has changed.
 */
#include <libxml/globals.h>
#include <libxml/parser.h>
#include <locale.h>
#include <shipdiff.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>

static int marker;

static void hear_message(void *context, const char *format, ...)
{
    (void)context;
    printf("the host's handler heard: %s\n", format);
}

static void hear_error(void *context, void *error)
{
    (void)error;
    hear_message(context, "an error");
}

static void expect(int is_kept, const char *setting)
{
    if (!is_kept)
        printf("changed: %s\n", setting);
}

static void check_settings(void)
{
    expect(xmlGenericError == hear_message && xmlGenericErrorContext == &marker, "generic handler");
    expect(xmlStructuredError == (xmlStructuredErrorFunc)hear_error &&
               xmlStructuredErrorContext == &marker,
           "structured handler");
    expect(strcmp(setlocale(LC_ALL, NULL), "C.UTF-8") == 0, "locale");
    expect(uselocale((locale_t)0) == LC_GLOBAL_LOCALE, "thread's locale");
    expect(umask(027) == 027, "umask");
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXFSZ, SIGCHLD};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        struct sigaction action;
        sigaction(signals[i], NULL, &action);
        expect(action.sa_handler == SIG_DFL && !sigismember(&blocked, signals[i]), "a signal");
    }
}

static void check_meanwhile(void *context, shipdiff_phase phase, uint64_t done, uint64_t total)
{
    (void)context, (void)phase, (void)done, (void)total;
    check_settings();
}

int main(int argc, char **argv)
{
    xmlSetGenericErrorFunc(&marker, hear_message);
    xmlSetStructuredErrorFunc(&marker, (xmlStructuredErrorFunc)hear_error);
    setlocale(LC_ALL, "C.UTF-8");
    umask(027);
    shipdiff_install *install = shipdiff_open("install");
    shipdiff_set_progress(install, check_meanwhile, NULL);
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    for (int i = 1; i < argc; i++) {
        /* The first meets a limit on the size of files, whose signal would end the host. */
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){i == 1 ? 100 : usual.rlim_cur, usual.rlim_max});
        const int status = shipdiff_apply(install, argv[i]);
        printf("%d %s\n", status, shipdiff_message(install));
        check_settings();
    }
    shipdiff_close(install);
    return 0;
}
