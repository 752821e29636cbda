#include <inttypes.h>
#include <signal.h>

#include "cli/commands.h"
#include "cli/shared/console.h"
#include "cli/shared/task.h"
#include "studio/bundles/fetch.h"

enum {
    USUAL_DOWNLOADS = 4
};

ExitStatus command_bundles_fetch(const Request *request)
{
    const char *folder = request->operands.items[1];
    DownloadOptions options = DOWNLOAD_USUAL;
    if (request->studio->retries.given)
        options.retries = request->studio->retries.value;
    if (request->studio->stall.given)
        options.stall_seconds = request->studio->stall.value;
    /* A TLS library may write to a connection that the server has closed. */
    signal(SIGPIPE, SIG_IGN);
    Error error;
    if (!download_start_library(&error))
        return console_conclude_error(request, &error);
    FetchReport report = {0};
    Task task;
    task_start(&task, request);
    task.work.jobs = request->jobs > 0 ? request->jobs : USUAL_DOWNLOADS;
    const bool ok =
        fetch_bundles(request->operands.items[0], folder, options, &report, &task.work, &error);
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
