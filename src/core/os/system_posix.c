#include "core/os/system.h"

#include <sched.h>
#include <string.h>

const char *os_error_text(int code, char *room, size_t size)
{
    return strerror_r(code, room, size);
}

unsigned os_processor_count(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (unsigned)CPU_COUNT(&allowed) : 1;
}
