/* The command `update`, which both programs have. */
#ifndef SHIPDIFF_CLI_SHARED_UPDATE_H
#define SHIPDIFF_CLI_SHARED_UPDATE_H

#include "cli/shared/program.h"

extern const Command update_command;

#endif
