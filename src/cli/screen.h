/* Whether the browser can run. */
#ifndef SHIPDIFF_CLI_SCREEN_H
#define SHIPDIFF_CLI_SCREEN_H

#include "core/base/error.h"

/* Whether both keys and a screen are there. */
bool screen_is_there(void);
MUST_CHECK bool screen_require(const char *way_out, Error *error);

#endif
