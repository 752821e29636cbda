/* Replaces malloc, calloc and realloc for the whole process. Build it without sanitizers. */
#ifndef SHIPDIFF_TESTS_FAILING_MALLOC_H
#define SHIPDIFF_TESTS_FAILING_MALLOC_H

#include <stdbool.h>

/* The `nth` allocation from now fails, and with `stays_out` every later one too. */
void fail_allocation(long nth, bool stays_out);
/* Gives whether one failed. */
bool stop_failing(void);

#endif
