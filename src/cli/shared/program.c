#include "cli/shared/program.h"

#include <string.h>

#include "cli/shared/console.h"
#include "cli/shared/help.h"
#include "config.h"
#include "core/base/scope.h"
#include "core/io/libraries.h"
#include "core/os/terminal.h"

static ExitStatus describe_program(const Request *request)
{
    Buffer text = {0};
    if (!request->help)
        buffer_printf(&text, "%s " PACKAGE_VERSION "\n", program.name);
    else if (request->command_named)
        help_for_command(request->command, &text);
    else
        help_for_program(&text);
    return console_finish_with(&text);
}

/* For work outside any scope. Every write survives this as it would a power cut. */
static void abort_for_lack_of_memory(void)
{
    os_write_stderr("shipdiff: out of memory\n");
    abort();
}

ExitStatus program_run(int count, char *const *arguments, Request *request)
{
    scope_set_last_resort(abort_for_lack_of_memory);
    libraries_start();
    Error error;
    ExitStatus status;
    if (!request_parse(count, arguments, request, &error))
        status = console_conclude_error(request, &error);
    else if (request->help || request->version)
        status = describe_program(request);
    else
        status = request->command->run(request);
    request_free(request);
    return status;
}

const Command *command_find(const char *name)
{
    for (const Command *const *row = program.commands; *row; row++)
        if (strcmp((*row)->name, name) == 0)
            return *row;
    return NULL;
}

const char *command_name_in_group(const Command *command)
{
    const char *space = strchr(command->name, ' ');
    return space ? space + 1 : NULL;
}

size_t command_operand_count(const Command *command)
{
    size_t count = 0;
    while (command->operands[count])
        count++;
    return count;
}
