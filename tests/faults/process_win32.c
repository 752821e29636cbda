#include "tests/faults/process.h"

#include <stdio.h>
#include <string.h>

#include "core/os/native_win32.h"

/* Without its drive, it is the host's path under Wine. */
PathText process_path_of(Handle handle)
{
    PathText path = {0};
    wchar_t *wide = native_whole_path(handle, ".");
    const wchar_t *colon = wide ? wcschr(wide, L':') : NULL;
    if (colon)
        WideCharToMultiByte(CP_UTF8, 0, colon + 1, -1, path.text, sizeof path.text - 1, NULL, NULL);
    free(wide);
    for (char *slash = path.text; (slash = strchr(slash, '\\'));)
        *slash = slash[1] ? '/' : '\0';
    return path;
}

bool process_is_standard_stream(Handle handle)
{
    return native_handle(handle) == GetStdHandle(STD_OUTPUT_HANDLE) ||
           native_handle(handle) == GetStdHandle(STD_ERROR_HANDLE);
}

/* A test has no console, so this starts the thread that a console would. */
void process_interrupt(void)
{
    void (*routine)(void) =
        (void (*)(void))GetProcAddress(GetModuleHandleA("kernelbase"), "CtrlRoutine");
    HANDLE thread = CreateThread(NULL, 0, (LPTHREAD_START_ROUTINE)routine, NULL, 0, NULL);
    WaitForSingleObject(thread, INFINITE);
    CloseHandle(thread);
}

/* Says "ready", and waits for the end of its input. */
void process_pause(void)
{
    puts("ready");
    fflush(stdout);
    while (getchar() != EOF)
        continue;
}
