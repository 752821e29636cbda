#include "cli/shared/apply.h"

#include "cli/shared/console.h"
#include "cli/shared/options.h"
#include "cli/shared/task.h"
#include "player/api/call.h"

static ExitStatus run_call(const Request *request, const Call *call)
{
    Outcome outcome = {0};
    Task task;
    task_start(&task, request);
    call_run(call, &task.work, &outcome);
    task_finish(&task);
    return console_conclude(request, &outcome);
}

static ExitStatus run_apply(const Request *request)
{
    return run_call(request, &(Call){.kind = CALL_APPLY,
                                     .patch = request->operands.items[0],
                                     .install = request->operands.items[1],
                                     .options = request->apply});
}

static ExitStatus run_recover(const Request *request)
{
    return run_call(request, &(Call){.kind = CALL_RECOVER, .install = request->operands.items[0]});
}

static ExitStatus run_rollback(const Request *request)
{
    return run_call(request, &(Call){.kind = CALL_ROLLBACK, .install = request->operands.items[0]});
}

const Command apply_command = {
    .name = "apply",
    .operands = {"PATCH", "INSTALL"},
    .option_groups = OPTIONS_APPLY | OPTIONS_PROGRESS,
    .run = run_apply,
    .summary = "Update an install with a patch",
    .details = "Checks and stages everything before it changes the folder INSTALL.\n"
               "Exits with 0 when done or already done, 1 if the install does not match the\n"
               "patch, 2 for trouble. A refusal changes nothing.",
    .example = "apply patch-1.1 ~/games/game --keep-backup",
};

const Command recover_command = {
    .name = "recover",
    .operands = {"INSTALL"},
    .option_groups = OPTIONS_PROGRESS,
    .run = run_recover,
    .summary = "Finish or discard an interrupted update",
    .details = "Finishes an apply or update that had begun to change INSTALL, and discards one\n"
               "that had not. It needs no patch, and is harmless if nothing was interrupted.",
    .example = "recover ~/games/game",
};

const Command rollback_command = {
    .name = "rollback",
    .operands = {"INSTALL"},
    .option_groups = OPTIONS_PROGRESS,
    .run = run_rollback,
    .summary = "Undo an update that stopped, or kept a backup",
    .details = "Undoes an interrupted apply or update, or else the last one, if it had\n"
               "--keep-backup. Exits with 0 when done, 1 if there is nothing to roll back or a\n"
               "file has changed since, 2 for trouble. A refusal changes nothing.",
    .example = "rollback ~/games/game",
};
