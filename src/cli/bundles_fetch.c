#include <inttypes.h>

#include "cli/commands.h"
#include "cli/shared/console.h"
#include "cli/shared/task.h"
#include "studio/bundles/fetch.h"

ExitStatus command_bundles_fetch(const Request *request)
{
    const char *folder = request->operands.items[1];
    Error error;
    FetchReport report = {0};
    Task task;
    task_start(&task, request);
    task.work.jobs = download_lanes(&task.work);
    const bool ok = fetch_bundles(request->operands.items[0], folder, request->download, &report,
                                  &task.work, &error);
    task_finish(&task);
    char *downloads = string_format("; downloaded %" PRIu64 " bundle%s, %s",
                                    report.downloaded_files, text_plural(report.downloaded_files),
                                    text_size(report.downloaded_bytes).text);
    Outcome outcome = {0};
    if (ok)
        outcome_of_update(&outcome, &report.applied, folder, false, downloads);
    else
        outcome_of_error(&outcome, &report.applied, &error);
    free(downloads);
    return console_conclude(request, &outcome);
}
