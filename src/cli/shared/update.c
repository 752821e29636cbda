#include "cli/shared/update.h"

#include "cli/shared/console.h"
#include "cli/shared/options.h"
#include "cli/shared/task.h"
#include "player/api/call.h"

static ExitStatus run_update(const Request *request)
{
    const Call call = {.kind = CALL_UPDATE,
                       .feed = request->operands.items[0],
                       .install = request->operands.items[1],
                       .options = request->apply,
                       .follow = {.channel = request->channel,
                                  .repair = request->repair,
                                  .download = request->download}};
    Error error;
    if (!call.options.key_path) {
        error_set(&error, "update needs --key PUBLIC_KEY, the key that signs the feed");
        return console_conclude_error(request, &error);
    }
    Outcome outcome = {0};
    Task task;
    task_start(&task, request);
    call_run(&call, &task.work, &outcome);
    task_finish(&task);
    const ExitStatus status = call_status(&call, &outcome);
    console_conclude(request, &outcome);
    return status;
}

const Command update_command = {
    .name = "update",
    .operands = {"FEED", "INSTALL"},
    .required = "--key PUBLIC_KEY",
    .option_groups = OPTIONS_UPDATE | OPTIONS_CHANNEL | OPTIONS_FETCH | OPTIONS_PROGRESS,
    .run = run_update,
    .summary = "Bring an install to the version that a feed has",
    .details = "FEED is a URL or a folder. INSTALL may be empty, of any version, or damaged;\n"
               "only what it lacks is downloaded, and it changes in one transaction.\n"
               "The default channel is stable.\n"
               "Exits with 0 when it is current, 1 if --check finds an update, 2 for trouble.",
    .example = "update feed ~/games/game --key studio.pub",
};
