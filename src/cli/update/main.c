/* shipdiff-update: the commands that a player runs, and none of the studio's code. */
#include "cli/shared/apply.h"
#include "cli/shared/options.h"
#include "cli/shared/update.h"
#include "core/os/terminal.h"

const Program program = {
    .name = "shipdiff-update",
    .introduction = "Usage: shipdiff-update COMMAND ...\n\n"
                    "Updates an install from a feed, or with a patch, that shipdiff has made.\n",
    .commands = (const Command *const[]){&update_command, &apply_command, &recover_command,
                                         &rollback_command, NULL},
    .options = (const Option[]){{0}},
};

int main(int argc, char **argv)
{
    os_start_program(&argc, &argv);
    Request request = {0};
    return (int)program_run(argc - 1, argv + 1, &request);
}
