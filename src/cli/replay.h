/* The command that builds a patch from a browser's decisions, printed for a shell. */
#ifndef SHIPDIFF_CLI_REPLAY_H
#define SHIPDIFF_CLI_REPLAY_H

#include "core/base/error.h"
#include "core/base/notes.h"

/* Prints nothing if there are no words. */
MUST_CHECK bool replay_print(const Notes *words, Error *error);

#endif
