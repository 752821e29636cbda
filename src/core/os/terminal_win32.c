#include "core/os/terminal.h"

#include <errno.h>
#include <string.h>
#include <windows.h>

#include <shellapi.h>

#include "core/base/memory.h"
#include "core/base/scope.h"

/* The handler runs on a thread of the system's, and has no other way to it. */
static _Atomic(atomic_bool *) interrupted;

static char *narrow_copy(const wchar_t *wide)
{
    const int size = WideCharToMultiByte(CP_UTF8, 0, wide, -1, NULL, 0, NULL, NULL);
    char *text = memory_zeroed((size_t)size + 1, 1);
    WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, size, NULL, NULL);
    return text;
}

/* main's own arguments are in the ANSI code page, which lacks most characters. */
void os_start_program(int *count, char ***arguments)
{
    wchar_t **wide = CommandLineToArgvW(GetCommandLineW(), count);
    if (!wide)
        scope_out_of_memory();
    *arguments = memory_zeroed((size_t)*count + 1, sizeof **arguments);
    for (int i = 0; i < *count; i++)
        (*arguments)[i] = narrow_copy(wide[i]);
    LocalFree(wide);
    /* An empty drive is an error to report, not a dialog to wait at. */
    SetErrorMode(SEM_FAILCRITICALERRORS);
}

Charset os_terminal_charset(void)
{
    return CHARSET_UTF8;
}

static bool write_console(HANDLE console, const char *text, size_t size)
{
    wchar_t *wide = memory_zeroed(size, sizeof *wide);
    const DWORD count = (DWORD)MultiByteToWideChar(CP_UTF8, 0, text, (int)size, wide, (int)size);
    bool ok = true;
    for (DWORD done = 0, put = 0; ok && done < count; done += put)
        ok = WriteConsoleW(console, wide + done, count - done, &put, NULL);
    memory_free(wide);
    return ok;
}

/* A pipe or a file gets the UTF-8 itself, and lines that end as they do elsewhere. */
static bool write_stream(DWORD which, const char *text, size_t size)
{
    HANDLE stream = GetStdHandle(which);
    DWORD mode = 0;
    if (GetConsoleMode(stream, &mode))
        return write_console(stream, text, size);
    for (DWORD done = 0, put = 0; done < size; done += put)
        if (!WriteFile(stream, text + done, (DWORD)size - done, &put, NULL))
            return false;
    return true;
}

bool os_write_stdout(const char *text, size_t size)
{
    if (write_stream(STD_OUTPUT_HANDLE, text, size))
        return true;
    const DWORD code = GetLastError();
    errno = code == ERROR_DISK_FULL                              ? ENOSPC
            : code == ERROR_NO_DATA || code == ERROR_BROKEN_PIPE ? EPIPE
                                                                 : EIO;
    return false;
}

void os_write_stderr(const char *text)
{
    write_stream(STD_ERROR_HANDLE, text, strlen(text));
}

bool os_has_status_line(void)
{
    CONSOLE_SCREEN_BUFFER_INFO screen;
    return GetConsoleScreenBufferInfo(GetStdHandle(STD_ERROR_HANDLE), &screen);
}

/* Blanks do the erasing, since a console takes escape sequences only in a mode of its own. */
bool os_draw_status_line(const char *text)
{
    CONSOLE_SCREEN_BUFFER_INFO screen;
    if (!GetConsoleScreenBufferInfo(GetStdHandle(STD_ERROR_HANDLE), &screen))
        return false;
    const int columns = screen.srWindow.Right - screen.srWindow.Left;
    char *line = string_format("\r%-*.*s\r", columns, columns, text);
    os_write_stderr(line);
    memory_free(line);
    return true;
}

static BOOL WINAPI note_interrupt(DWORD event)
{
    atomic_bool *flag = interrupted;
    if (flag)
        *flag = true;
    /* When its window is closed, the process ends as soon as this returns: let main end it. */
    if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT)
        Sleep(INFINITE);
    return TRUE;
}

void os_catch_interrupts(atomic_bool *flag)
{
    interrupted = flag;
    SetConsoleCtrlHandler(note_interrupt, TRUE);
}

void os_release_interrupts(void)
{
    SetConsoleCtrlHandler(note_interrupt, FALSE);
    interrupted = NULL;
}
