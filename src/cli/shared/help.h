/* The text of --help, drawn from the tables of commands and options. */
#ifndef SHIPDIFF_CLI_SHARED_HELP_H
#define SHIPDIFF_CLI_SHARED_HELP_H

#include "cli/shared/program.h"
#include "core/base/buffer.h"

void help_for_program(Buffer *out);
void help_for_command(const Command *command, Buffer *out);

#endif
