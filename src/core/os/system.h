/* What the operating system knows besides files. core/base uses it, so it includes none of that. */
#ifndef SHIPDIFF_CORE_OS_SYSTEM_H
#define SHIPDIFF_CORE_OS_SYSTEM_H

#include <stddef.h>

/* The words for an errno value, in English. They may or may not lie in `room`. */
const char *os_error_text(int code, char *room, size_t size);

/* How many processors this process may use: at least 1. */
unsigned os_processor_count(void);

#endif
