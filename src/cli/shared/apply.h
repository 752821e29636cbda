/* The commands that both programs have. */
#ifndef SHIPDIFF_CLI_SHARED_APPLY_H
#define SHIPDIFF_CLI_SHARED_APPLY_H

#include "cli/shared/program.h"

extern const Command apply_command, recover_command, rollback_command;

#endif
