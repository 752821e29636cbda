#include "bundles/fetch.h"

#include <inttypes.h>

#include "base/text.h"
#include "cli/console.h"
#include "cli/task.h"

enum {
    USUAL_DOWNLOADS = 4
};

static bool print_fetched(const char *folder, const FetchReport *report, Error *error)
{
    const ApplyReport *applied = &report->applied;
    const uint64_t files = report->downloaded_files;
    if (applied->settled != SETTLED_NOTHING &&
        !console_print_line(error, "%s an earlier update of %s",
                            console_settled_word(applied->settled), folder))
        return false;
    if (applied->written == 0 && applied->removed == 0)
        return console_print_line(error, "%s is already up to date", folder);
    return console_print_line(
        error, "Updated %s: %zu written, %zu removed; downloaded %" PRIu64 " bundle%s, %s", folder,
        applied->written, applied->removed, files, text_plural(files),
        text_size(report->downloaded_bytes).text);
}

ExitStatus command_fetch(const Request *request)
{
    const char *folder = request->operands.items[1];
    FetchOptions options = FETCH_USUAL;
    if (request->retries.given)
        options.retries = request->retries.value;
    if (request->stall.given)
        options.stall_seconds = request->stall.value;
    /* A TLS library may write to a connection that the server has closed. */
    signal(SIGPIPE, SIG_IGN);
    Error error;
    if (!fetch_start_library(&error))
        return console_fail(&error);
    FetchReport report = {0};
    Task task;
    task_start(&task, request);
    task.work.jobs = request->jobs > 0 ? request->jobs : USUAL_DOWNLOADS;
    const bool ok =
        fetch_bundles(request->operands.items[0], folder, options, &report, &task.work, &error);
    task_finish(&task);
    if (!ok || !request->quiet)
        console_say_notes(&report.applied.notes);
    /* The status tells what became of the folder, so a summary that cannot be printed leaves it. */
    if (!ok || (!request->quiet && !print_fetched(folder, &report, &error)))
        console_say("%s", error.message);
    apply_report_free(&report.applied);
    if (ok)
        return STATUS_DONE;
    return error.kind == ERROR_MISMATCH ? STATUS_REFUSED : STATUS_TROUBLE;
}
