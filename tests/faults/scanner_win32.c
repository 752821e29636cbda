/*
 * Plays a virus scanner, without a clock: it opens each file just before the program does, shares
 * it with nobody, prints "scanning", and lets go once the program has paused so many times.
 *
 *     FAULT_SCAN_READ   the pauses, for a file that is to be read
 *     FAULT_SCAN_MOVE   for one that is to be renamed or removed, or is checked for that
 *
 * The program must run on one thread.
 */
#include <stdio.h>
#include <stdlib.h>

#include "core/os/native_win32.h"
#include "tests/faults/process.h"

static Handle held = NO_HANDLE;
static long pauses_left;
static bool has_let_go; /* so the next attempt is a retry */

static void scan(Handle folder, const char *name, const char *variable)
{
    const char *pauses = getenv(variable);
    if (pauses && held == NO_HANDLE && !has_let_go) {
        pauses_left = strtol(pauses, NULL, 10);
        held = native_open(folder, name,
                           (Opening){FILE_READ_DATA, FILE_NON_DIRECTORY_FILE, .is_alone = true});
        if (held != NO_HANDLE)
            puts("scanning");
    }
    has_let_go = false;
}

WRAP(Handle, native_open_content, (Handle folder, const char *name, Opening opening))
{
    scan(folder, name, "FAULT_SCAN_READ");
    const Handle opened = real_native_open_content(folder, name, opening);
    has_let_go = false;
    return opened;
}

WRAP(Handle, native_open_to_move, (Handle folder, const char *name, bool is_alone, OsKind *kind))
{
    scan(folder, name, "FAULT_SCAN_MOVE");
    return real_native_open_to_move(folder, name, is_alone, kind);
}

WRAP(bool, native_wait, (unsigned *waited_ms))
{
    if (held != NO_HANDLE && --pauses_left == 0) {
        os_close(held);
        held = NO_HANDLE;
        has_let_go = true;
    }
    return real_native_wait(waited_ms);
}
