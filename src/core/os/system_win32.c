#include "core/os/system.h"

#include <errno.h>
#include <string.h>

#include "core/os/native_win32.h"

enum {
    PAUSE_MS = 25,
    PATIENCE_MS = 2000
};

/* Windows' C library has no words for some of these, and misleading ones for the rest. */
static const char *own_words(int code)
{
    switch (code) {
    case EBUSY:
        return "Another program has it open";
    case ETXTBSY:
        return "A program that is running has it loaded";
    case ELOOP:
        return "Is a symlink or a junction";
    case EILSEQ:
        return "The name is not UTF-8";
    case ENAMETOOLONG:
        return "File name too long";
    case EOPNOTSUPP:
        return "Operation not supported";
    case EWOULDBLOCK:
        return "Resource temporarily unavailable";
    case ENETDOWN:
        return "The network drive cannot be reached";
    default:
        return NULL;
    }
}

const char *os_error_text(int code, char *room, size_t size)
{
    const char *words = own_words(code);
    if (words)
        return words;
    return strerror_s(room, size, code) == 0 ? room : "Unknown error";
}

unsigned os_processor_count(void)
{
    DWORD_PTR allowed = 0, present = 0;
    if (!GetProcessAffinityMask(GetCurrentProcess(), &allowed, &present) || allowed == 0)
        return 1;
    return (unsigned)__builtin_popcountll(allowed);
}

bool native_wait(unsigned *waited_ms)
{
    if (*waited_ms >= PATIENCE_MS)
        return false;
    *waited_ms += PAUSE_MS;
    Sleep(PAUSE_MS);
    return true;
}
