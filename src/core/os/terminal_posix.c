#include "core/os/terminal.h"

#include <errno.h>
#include <langinfo.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "core/base/memory.h"

static const int interrupts[] = {SIGINT, SIGTERM, SIGHUP};
static struct sigaction earlier_actions[COUNT_OF(interrupts)];
/* A signal handler has no other way to it. */
static _Atomic(atomic_bool *) interrupted;

/* NOLINTNEXTLINE(readability-non-const-parameter): Windows replaces both. */
void os_start_program(int *count, char ***arguments)
{
    (void)count, (void)arguments;
    /*
     * Of the user's locale, only whether it is UTF-8 counts. Letter case, order, numbers and
     * messages are then the same everywhere: in Turkish, strcasecmp would not take I for i.
     */
    setlocale(LC_CTYPE, "");
    setlocale(LC_CTYPE, os_terminal_charset() == CHARSET_UTF8 ? "C.UTF-8" : "C");
    /* A write past the limit on file size then fails as on a full disk, and is cleaned up. */
    signal(SIGXFSZ, SIG_IGN);
}

Charset os_terminal_charset(void)
{
    return strcmp(nl_langinfo(CODESET), "UTF-8") == 0 ? CHARSET_UTF8 : CHARSET_ASCII;
}

bool os_write_stdout(const char *text, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t put = write(STDOUT_FILENO, text + done, size - done);
        if (put < 0 && errno != EINTR)
            return false;
        done += put < 0 ? 0 : (size_t)put;
    }
    return true;
}

void os_write_stderr(const char *text)
{
    fputs(text, stderr);
}

bool os_has_status_line(void)
{
    const char *terminal = getenv("TERM");
    return isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
}

/* The line is cut short of the last column: one that wrapped could not be drawn over. */
bool os_draw_status_line(const char *text)
{
    const pid_t foreground = tcgetpgrp(STDERR_FILENO);
    if (foreground > 0 && foreground != getpgrp())
        return false;
    struct winsize screen = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &screen);
    fprintf(stderr, "\r%.*s\033[K", (screen.ws_col > 0 ? screen.ws_col : 80) - 1, text);
    return true;
}

static void note_interrupt(int number)
{
    (void)number;
    atomic_bool *flag = interrupted;
    if (flag)
        *flag = true;
}

void os_catch_interrupts(atomic_bool *flag)
{
    interrupted = flag;
    const struct sigaction action = {.sa_handler = note_interrupt, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < COUNT_OF(interrupts); i++) {
        sigaction(interrupts[i], NULL, &earlier_actions[i]);
        /* What nohup has ignored stays ignored. */
        if (earlier_actions[i].sa_handler != SIG_IGN)
            sigaction(interrupts[i], &action, NULL);
    }
}

void os_release_interrupts(void)
{
    for (size_t i = 0; i < COUNT_OF(interrupts); i++)
        sigaction(interrupts[i], &earlier_actions[i], NULL);
    interrupted = NULL;
}
