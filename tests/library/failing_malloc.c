#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "failing_malloc.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <stddef.h>
#include <string.h>

#ifdef UNDER_SANITIZER
#define REAL(name) __interceptor_##name
#else
#define REAL(name) __libc_##name
#endif

void *REAL(malloc)(size_t size);
void *REAL(calloc)(size_t count, size_t size);
void *REAL(realloc)(void *memory, size_t size);

static atomic_long countdown;
static atomic_bool is_armed, is_lasting, has_failed;

void fail_allocation(long nth, bool stays_out)
{
    countdown = nth;
    is_lasting = stays_out;
    has_failed = false;
    is_armed = true;
}

bool stop_failing(void)
{
    is_armed = false;
    return has_failed;
}

#ifdef UNDER_SANITIZER
/* libxml2 loses a few bytes of its own when one of its allocations fails. */
const char *__lsan_default_suppressions(void)
{
    return "leak:libxml2.so\n";
}

const char *__lsan_default_options(void)
{
    return "print_suppressions=0";
}
#endif

static bool is_spared(const void *caller)
{
    Dl_info found;
    if (!dladdr(caller, &found))
        return false;
#ifdef UNDER_SANITIZER
    /* ASan stops if the C library fails it while it sets up a thread. */
    if (strstr(found.dli_fname, "/libc.so"))
        return true;
#endif
    /* The one allocation whose failure libxml2 does not survive: see xml_listen. */
    return found.dli_sname && strcmp(found.dli_sname, "xmlGetGlobalState") == 0;
}

static bool must_fail(const void *caller)
{
    if (!is_armed || is_spared(caller))
        return false;
    const long left = --countdown;
    if (left > 0 || (left < 0 && !is_lasting))
        return false;
    has_failed = true;
    errno = ENOMEM;
    return true;
}

void *malloc(size_t size)
{
    return must_fail(__builtin_return_address(0)) ? NULL : REAL(malloc)(size);
}

void *calloc(size_t count, size_t size)
{
    return must_fail(__builtin_return_address(0)) ? NULL : REAL(calloc)(count, size);
}

void *realloc(void *memory, size_t size)
{
    return must_fail(__builtin_return_address(0)) ? NULL : REAL(realloc)(memory, size);
}
