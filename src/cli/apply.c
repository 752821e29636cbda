/* The commands that change an install: apply, recover, rollback and bundles fetch. */
#include <inttypes.h>

#include "cli/console.h"
#include "cli/task.h"
#include "player/install/apply.h"
#include "studio/bundles/fetch.h"

enum {
    USUAL_DOWNLOADS = 4
};

/* A script that was typed by hand may have no labels. */
static char *describe_versions(const ApplyReport *report)
{
    const bool labelled =
        report->old_version && *report->old_version && report->new_version && *report->new_version;
    return labelled ? string_format(" (%s to %s)", report->old_version, report->new_version)
                    : string_copy("");
}

static void describe_settled(const char *which, const char *install, const char *versions,
                             const ApplyReport *report, Notes *summary)
{
    static const char *const words[] = {
        [SETTLED_DISCARDED] = "Discarded",
        [SETTLED_FINISHED] = "Finished",
        [SETTLED_UNDONE] = "Rolled back",
    };
    if (report->settled != SETTLED_NOTHING)
        notes_add(summary, "%s %s update of %s%s", words[report->settled], which, install,
                  versions);
}

/* `more` follows the counts. */
static void describe_update(const char *verb, const char *install, const char *more,
                            const ApplyReport *report, Notes *summary)
{
    char *versions = describe_versions(report);
    describe_settled("an earlier", install, "", report, summary);
    if (report->written == 0 && report->removed == 0)
        notes_add(summary, "%s is already up to date%s", install, versions);
    else
        notes_add(summary, "%s %s%s: %zu written, %zu removed%s", verb, install, versions,
                  report->written, report->removed, more);
    free(versions);
}

/*
 * Frees `report` and `summary`. `failure` is NULL after a success. The status tells what became of
 * the install, so a summary that cannot be printed leaves it.
 */
static ExitStatus conclude(const Request *request, ApplyReport *report, Notes *summary,
                           const Error *failure)
{
    Error unprinted;
    if (failure || !request->quiet)
        console_say_notes(&report->notes);
    if (!failure && !request->quiet && !console_print_lines(summary, &unprinted))
        console_say("%s", unprinted.message);
    apply_report_free(report);
    notes_free(summary);
    return failure ? console_fail(failure) : STATUS_DONE;
}

static ExitStatus conclude_settling(const Request *request, ApplyReport *report,
                                    const Error *failure)
{
    const char *install = request->operands.items[0];
    Notes summary = {0};
    char *versions = describe_versions(report);
    describe_settled("the", install, versions, report, &summary);
    if (summary.count == 0)
        notes_add(&summary, "%s has no interrupted update", install);
    free(versions);
    return conclude(request, report, &summary, failure);
}

ExitStatus command_apply(const Request *request)
{
    const char *install = request->operands.items[1];
    Error error;
    ApplyReport report = {0};
    Task task;
    task_start(&task, request);
    const bool ok = apply_patch(request->operands.items[0], install, &request->apply, &report,
                                &task.work, &error);
    task_finish(&task);
    Notes summary = {0};
    describe_update(request->apply.dry_run ? "Would update" : "Updated", install, "", &report,
                    &summary);
    return conclude(request, &report, &summary, ok ? NULL : &error);
}

ExitStatus command_recover(const Request *request)
{
    Error error;
    ApplyReport report = {0};
    Task task;
    task_start(&task, request);
    work_begin(&task.work, "recovering", 0, 0);
    const bool ok = apply_recover(request->operands.items[0], &report, &error);
    task_finish(&task);
    return conclude_settling(request, &report, ok ? NULL : &error);
}

ExitStatus command_rollback(const Request *request)
{
    Error error;
    ApplyReport report = {0};
    Task task;
    task_start(&task, request);
    const bool ok = apply_rollback(request->operands.items[0], &report, &task.work, &error);
    task_finish(&task);
    return conclude_settling(request, &report, ok ? NULL : &error);
}

ExitStatus command_bundles_fetch(const Request *request)
{
    const char *folder = request->operands.items[1];
    DownloadOptions options = DOWNLOAD_USUAL;
    if (request->retries.given)
        options.retries = request->retries.value;
    if (request->stall.given)
        options.stall_seconds = request->stall.value;
    /* A TLS library may write to a connection that the server has closed. */
    signal(SIGPIPE, SIG_IGN);
    Error error;
    if (!download_start_library(&error))
        return console_fail(&error);
    FetchReport report = {0};
    Task task;
    task_start(&task, request);
    task.work.jobs = request->jobs > 0 ? request->jobs : USUAL_DOWNLOADS;
    const bool ok =
        fetch_bundles(request->operands.items[0], folder, options, &report, &task.work, &error);
    task_finish(&task);
    Notes summary = {0};
    char *downloads = string_format("; downloaded %" PRIu64 " bundle%s, %s",
                                    report.downloaded_files, text_plural(report.downloaded_files),
                                    text_size(report.downloaded_bytes).text);
    describe_update("Updated", folder, downloads, &report.applied, &summary);
    free(downloads);
    return conclude(request, &report.applied, &summary, ok ? NULL : &error);
}
