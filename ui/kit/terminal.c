#include "ui/kit/terminal.h"

#include <curses.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <term.h>
#include <termios.h>
#include <unistd.h>

#include "core/os/terminal.h"

enum {
    ESCAPE_MILLISECONDS = 100,
    SHORT_GAP = 14, /* blanks that cost less than a change of style and back */
    PALETTE_COLOURS = 256,
    /* Pictures leave out the first 16, which themes change. With a pair for any two of the rest,
     * none is ever reused. */
    PAINTING_COLOURS = PALETTE_COLOURS - 16,
    PAINTING_PAIRS = 1 + INK_COUNT + PAINTING_COLOURS * PAINTING_COLOURS
};

static const int noted_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGTSTP};
static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGABRT, SIGFPE,  SIGILL,  SIGQUIT,
                                    SIGTRAP, SIGSYS, SIGXCPU, SIGALRM, SIGUSR1, SIGUSR2};

struct Terminal {
    SCREEN *curses;
    bool colour;
    int caret; /* as last given to curs_set */
    sigset_t earlier_mask;
    struct sigaction earlier_actions[NSIG];
    /* What a handler needs to restore the terminal without calling curses. */
    pid_t owner; /* a forked child inherits the handlers, but not the terminal */
    struct termios shell_mode;
    Buffer farewell;
};

static Terminal *open_terminal;
static volatile sig_atomic_t ending_signal, suspension_asked;

static void note_signal(int number)
{
    if (number == SIGTSTP)
        suspension_asked = true;
    else
        ending_signal = number;
}

static void restore_and_die(int number)
{
    const Terminal *terminal = open_terminal;
    if (getpid() == terminal->owner) {
        const ssize_t sent =
            write(STDOUT_FILENO, terminal->farewell.bytes, terminal->farewell.size);
        (void)sent;
        tcsetattr(STDIN_FILENO, TCSANOW, &terminal->shell_mode);
    }
    sigaction(number, &terminal->earlier_actions[number], NULL);
    raise(number);
}

/* One that was ignored at the start stays ignored. */
static void take_signal(Terminal *terminal, int number, void (*handler)(int))
{
    sigaction(number, NULL, &terminal->earlier_actions[number]);
    if (terminal->earlier_actions[number].sa_handler != SIG_IGN)
        sigaction(number, &(struct sigaction){.sa_handler = handler}, NULL);
}

/*
 * The signals that are not fatal are held until terminal_wait, so none is lost just before a
 * sleep. It must precede newterm, which handles what has no handler yet. That suits SIGWINCH, but
 * not SIGTSTP: curses ignores that during each refresh, which discards one that is pending.
 */
static void take_signals(Terminal *terminal)
{
    sigset_t held;
    sigemptyset(&held);
    sigaddset(&held, SIGWINCH);
    for (size_t i = 0; i < COUNT_OF(noted_signals); i++) {
        sigaddset(&held, noted_signals[i]);
        take_signal(terminal, noted_signals[i], note_signal);
    }
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
        take_signal(terminal, fatal_signals[i], restore_and_die);
    pthread_sigmask(SIG_BLOCK, &held, &terminal->earlier_mask);
}

static void return_signals(const Terminal *terminal)
{
    pthread_sigmask(SIG_SETMASK, &terminal->earlier_mask, NULL);
    for (size_t i = 0; i < COUNT_OF(noted_signals); i++)
        sigaction(noted_signals[i], &terminal->earlier_actions[noted_signals[i]], NULL);
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
        sigaction(fatal_signals[i], &terminal->earlier_actions[fatal_signals[i]], NULL);
}

static void prepare_farewell(Buffer *farewell)
{
    static const char *const capabilities[] = {"sgr0", "cnorm", "rmkx", "rmcup"};
    for (size_t i = 0; i < COUNT_OF(capabilities); i++) {
        const char *sequence = tigetstr(capabilities[i]);
        const char *padding = sequence ? strstr(sequence, "$<") : NULL;
        if (sequence)
            buffer_append(farewell, sequence,
                          padding ? (size_t)(padding - sequence) : strlen(sequence));
    }
}

static bool start_colours(void)
{
    static const short colours[INK_COUNT] = {-1,         COLOR_RED,     COLOR_GREEN, COLOR_YELLOW,
                                             COLOR_BLUE, COLOR_MAGENTA, COLOR_CYAN};
    const char *refusal = getenv("NO_COLOR");
    if ((refusal && *refusal) || !has_colors() || start_color() == ERR ||
        use_default_colors() == ERR)
        return false;
    /* Even the default ink has a pair: on each return to pair 0, curses resets every attribute. */
    for (int ink = 0; ink < INK_COUNT; ink++)
        init_pair((short)(1 + ink), colours[ink], -1);
    return true;
}

static bool start_curses(Terminal *terminal, Error *error)
{
    /* Asked first, since a newterm that fails leaves memory behind. */
    int found = 0;
    const bool known = setupterm(NULL, STDOUT_FILENO, &found) == OK;
    if (known)
        del_curterm(cur_term);
    terminal->curses = newterm(known ? NULL : "xterm-256color", stdout, stdin);
    if (!terminal->curses)
        return error_set(error, "the terminal's type is unknown, and so is xterm-256color: "
                                "set TERM, or install ncurses-base");
    if (!tigetstr("cup"))
        return error_set(error, "a terminal of type %s cannot show the browser: set TERM",
                         termname());
    cbreak();
    noecho();
    nonl();
    keypad(stdscr, true);
    nodelay(stdscr, true);
    idlok(stdscr, true);
    typeahead(-1);
    if (!getenv("ESCDELAY"))
        set_escdelay(ESCAPE_MILLISECONDS);
    terminal->colour = start_colours();
    prepare_farewell(&terminal->farewell);
    return true;
}

Terminal *terminal_open(Error *error)
{
    struct termios mode;
    if (tcgetattr(STDIN_FILENO, &mode) != 0) {
        error_system(error, errno, "cannot use the terminal");
        return NULL;
    }
    Terminal *terminal = memory_zeroed(1, sizeof *terminal);
    terminal->owner = getpid();
    terminal->shell_mode = mode;
    terminal->caret = -1;
    open_terminal = terminal;
    ending_signal = suspension_asked = 0;
    take_signals(terminal);
    if (start_curses(terminal, error))
        return terminal;
    terminal_close(terminal);
    return NULL;
}

void terminal_close(Terminal *terminal)
{
    if (!terminal)
        return;
    if (terminal->curses) {
        endwin();
        delscreen(terminal->curses);
    }
    return_signals(terminal);
    open_terminal = NULL;
    buffer_free(&terminal->farewell);
    free(terminal);
}

Area terminal_begin(const Terminal *terminal, Canvas *canvas)
{
    canvas->paints = terminal->colour && COLORS == PALETTE_COLOURS && COLOR_PAIRS >= PAINTING_PAIRS;
    canvas->charset = os_terminal_charset();
    return canvas_reset(canvas, COLS, LINES);
}

bool terminal_fits(const Canvas *canvas)
{
    return canvas->width == COLS && canvas->height == LINES;
}

static void put_cell(const Terminal *terminal, const Cell *cell, Style style, int x, int y)
{
    wchar_t points[CELL_POINTS + 1] = {0};
    for (size_t i = 0; i < CELL_POINTS; i++)
        points[i] = (wchar_t)cell->points[i];
    const attr_t attributes = (style.bold ? A_BOLD : 0) | (style.dim ? A_DIM : 0) |
                              (style.reverse ? A_REVERSE : 0) | (style.underline ? A_UNDERLINE : 0);
    int pair = style.back         ? alloc_pair(style.fore, style.back)
               : terminal->colour ? 1 + style.ink
                                  : 0;
    cchar_t character;
    setcchar(&character, points, attributes, 0, &pair);
    mvadd_wch(y, x, &character);
}

static bool shows_on_blanks(Style style)
{
    return style.reverse || style.underline || style.back;
}

static bool looks_empty(const Cell *cell)
{
    return cell->points[0] == ' ' && !cell->points[1] && !shows_on_blanks(cell->style);
}

/* A short gap goes on in the style before it. A long one is plain, so that curses can skip it. */
static void put_line(const Terminal *terminal, const Cell *cells, int width, int y)
{
    for (int x = 0; x < width;) {
        int end = x;
        while (end < width && looks_empty(&cells[end]))
            end++;
        if (x > 0 && end < width && end - x <= SHORT_GAP && !shows_on_blanks(cells[x - 1].style))
            for (int gap = x; gap < end; gap++)
                put_cell(terminal, &cells[gap], cells[x - 1].style, gap, y);
        if (end < width && cells[end].points[0])
            put_cell(terminal, &cells[end], cells[end].style, end, y);
        x = end + 1;
    }
}

void terminal_show(Terminal *terminal, const Canvas *canvas)
{
    erase();
    for (int y = 0; y < canvas->height; y++)
        put_line(terminal, &canvas->cells[(ptrdiff_t)y * canvas->width], canvas->width, y);
    const int caret = canvas->caret_y >= 0;
    if (caret != terminal->caret)
        leaveok(stdscr, curs_set(caret) != ERR && !caret);
    terminal->caret = caret;
    move(caret ? canvas->caret_y : canvas->height - 1, caret ? canvas->caret_x : 0);
    refresh();
}

void terminal_forget(void)
{
    clearok(curscr, true);
}

/* Meanwhile Ctrl-C is the program's alone, and Ctrl-Z stops both. Gives an errno, or 0. */
static int run_in_front(const Terminal *terminal, char *const words[], int *status)
{
    static const int keyed[] = {SIGINT, SIGQUIT, SIGTSTP};
    struct sigaction ours[COUNT_OF(keyed)];
    sigset_t keys, held;
    sigemptyset(&keys);
    for (size_t i = 0; i < COUNT_OF(keyed); i++) {
        sigaddset(&keys, keyed[i]);
        sigaction(keyed[i],
                  &(struct sigaction){.sa_handler = keyed[i] == SIGTSTP ? SIG_DFL : SIG_IGN},
                  &ours[i]);
    }
    pthread_sigmask(SIG_UNBLOCK, &keys, &held);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &terminal->earlier_mask);
    posix_spawnattr_setsigdefault(&attributes, &keys);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    pid_t child = 0;
    const int failure = posix_spawnp(&child, words[0], NULL, &attributes, words, environ);
    posix_spawnattr_destroy(&attributes);
    while (!failure && waitpid(child, status, 0) < 0 && errno == EINTR)
        continue;
    pthread_sigmask(SIG_SETMASK, &held, NULL);
    for (size_t i = 0; i < COUNT_OF(keyed); i++)
        sigaction(keyed[i], &ours[i], NULL);
    return failure;
}

bool terminal_lend(const Terminal *terminal, char *const words[], Error *error)
{
    /* Lets in what is pending: Ctrl-C would be discarded, and the others wait for the program. */
    sigset_t held;
    pthread_sigmask(SIG_SETMASK, &terminal->earlier_mask, &held);
    pthread_sigmask(SIG_SETMASK, &held, NULL);
    if (terminal_is_ending())
        return error_raise(error, ERROR_CANCELLED, "cancelled");
    int status = 0;
    endwin();
    const int failure = run_in_front(terminal, words, &status);
    refresh();
    if (failure)
        return error_system(error, failure, "cannot run %s", words[0]);
    if (WIFSIGNALED(status))
        return WTERMSIG(status) == SIGINT ||
               error_set(error, "%s was stopped: %s", words[0], strsignal(WTERMSIG(status)));
    return WEXITSTATUS(status) <= 1 ||
           error_set(error, "%s ended with status %d", words[0], WEXITSTATUS(status));
}

/* A parent that stopped at once has given the terminal to the shell by now, hence SIGTTOU. */
static void suspend(void)
{
    sigset_t changed, held;
    sigemptyset(&changed);
    sigaddset(&changed, SIGTTOU);
    pthread_sigmask(SIG_BLOCK, &changed, &held);
    endwin();
    struct sigaction ours;
    sigaction(SIGTSTP, &(struct sigaction){.sa_handler = SIG_DFL}, &ours);
    raise(SIGTSTP);
    sigaddset(&changed, SIGTSTP);
    pthread_sigmask(SIG_UNBLOCK, &changed, NULL);
    pthread_sigmask(SIG_SETMASK, &held, NULL);
    sigaction(SIGTSTP, &ours, NULL);
    refresh();
}

void terminal_wait(const Terminal *terminal, int wake, int milliseconds, bool may_suspend)
{
    if (suspension_asked && may_suspend) {
        suspension_asked = false;
        suspend();
        return;
    }
    struct pollfd watched[] = {{.fd = STDIN_FILENO, .events = POLLIN},
                               {.fd = wake, .events = POLLIN}};
    const struct timespec limit = {milliseconds / 1000, milliseconds % 1000 * 1000000L};
    ppoll(watched, COUNT_OF(watched), milliseconds < 0 ? NULL : &limit, &terminal->earlier_mask);
    if (watched[0].revents & (POLLHUP | POLLERR | POLLNVAL))
        ending_signal = SIGHUP;
}

/* Swallows a sequence that terminfo does not list, whose letters would else act as commands. */
static Key finish_escape(void)
{
    const int opener = getch();
    if (opener != '[' && opener != 'O') {
        if (opener != ERR)
            ungetch(opener);
        return KEYS_ESCAPE;
    }
    int last = getch();
    while (last >= ' ' && last < '@')
        last = getch();
    static const Key arrows[] = {KEYS_UP, KEYS_DOWN, KEYS_RIGHT, KEYS_LEFT};
    return last >= 'A' && last <= 'D' ? arrows[last - 'A'] : KEYS_NONE;
}

static Key translate(int code)
{
    static const struct {
        int code;
        Key key;
    } named[] = {
        {KEY_UP, KEYS_UP},         {KEY_DOWN, KEYS_DOWN},     {KEY_LEFT, KEYS_LEFT},
        {KEY_RIGHT, KEYS_RIGHT},   {KEY_PPAGE, KEYS_PAGE_UP}, {KEY_NPAGE, KEYS_PAGE_DOWN},
        {KEY_HOME, KEYS_HOME},     {KEY_END, KEYS_END},       {KEY_DC, KEYS_DELETE},
        {KEY_BTAB, KEYS_BACK_TAB}, {KEY_ENTER, KEYS_ENTER},   {KEY_BACKSPACE, KEYS_BACKSPACE},
        {'\r', KEYS_ENTER},        {'\b', KEYS_BACKSPACE},
    };
    for (size_t i = 0; i < COUNT_OF(named); i++)
        if (named[i].code == code)
            return named[i].key;
    if (code == KEYS_ESCAPE)
        return finish_escape();
    return code < KEYS_FIRST_NAMED ? code : KEYS_NONE;
}

Key terminal_key(void)
{
    for (int code; (code = getch()) != ERR;) {
        const Key key = translate(code);
        if (key != KEYS_NONE)
            return key;
    }
    return KEYS_NONE;
}

bool terminal_is_ending(void)
{
    return ending_signal != 0;
}

bool terminal_check_ending(Error *error)
{
    return ending_signal == 0 || ending_signal == SIGINT ||
           error_set(error, "the browser was stopped: %s", strsignal(ending_signal));
}
