#include <string.h>

#include "cli/commands.h"
#include "cli/complete.h"
#include "cli/shared/console.h"
#include "core/os/terminal.h"

int main(int argc, char **argv)
{
    os_start_program(&argc, &argv);
    if (argc > 2 && strcmp(argv[1], COMPLETE_OPTION) == 0) {
        Buffer offers = {0};
        complete_words(argc - 2, argv + 2, &offers);
        return (int)console_finish_with(&offers);
    }
    StudioRequest studio = {0};
    Request request = {.studio = &studio};
    const ExitStatus status = program_run(argc - 1, argv + 1, &request);
    studio_request_free(&studio);
    return (int)status;
}
