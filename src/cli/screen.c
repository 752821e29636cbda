#include "cli/screen.h"

#include <unistd.h>

bool screen_is_there(void)
{
    return isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);
}

bool screen_require(const char *way_out, Error *error)
{
    return screen_is_there() || error_set(error, "the browser needs a terminal; %s", way_out);
}
