/* The commands that change an install: apply, recover and rollback. */
#include "apply/apply.h"
#include "cli/console.h"
#include "cli/task.h"

typedef bool Summary(const Request *request, const char *install, const ApplyReport *report,
                     Error *error);

/* A script that was typed by hand may have no labels. */
static char *describe_versions(const ApplyReport *report)
{
    const bool labelled =
        report->old_version && *report->old_version && report->new_version && *report->new_version;
    return labelled ? string_format(" (%s to %s)", report->old_version, report->new_version)
                    : string_copy("");
}

static bool print_applied(const Request *request, const char *install, const ApplyReport *report,
                          Error *error)
{
    if (report->settled != SETTLED_NOTHING &&
        !console_print_line(error, "%s an earlier update of %s",
                            console_settled_word(report->settled), install))
        return false;
    char *versions = describe_versions(report);
    const bool ok = report->written == 0 && report->removed == 0
                        ? console_print_line(error, "%s is already up to date%s", install, versions)
                        : console_print_line(error, "%s %s%s: %zu written, %zu removed",
                                             request->apply.dry_run ? "Would update" : "Updated",
                                             install, versions, report->written, report->removed);
    free(versions);
    return ok;
}

static bool print_settled(const Request *request, const char *install, const ApplyReport *report,
                          Error *error)
{
    (void)request;
    if (report->settled == SETTLED_NOTHING)
        return console_print_line(error, "%s has no interrupted update", install);
    char *versions = describe_versions(report);
    const bool ok = console_print_line(error, "%s the update of %s%s",
                                       console_settled_word(report->settled), install, versions);
    free(versions);
    return ok;
}

/* The status tells what became of the install, so a summary that cannot be printed leaves it. */
static ExitStatus conclude(const Request *request, const char *install, bool ok, Summary *summary,
                           ApplyReport *report, Error *error)
{
    if (!ok || !request->quiet)
        console_say_notes(&report->notes);
    if (!ok || (!request->quiet && !summary(request, install, report, error)))
        console_say("%s", error->message);
    apply_report_free(report);
    if (ok)
        return STATUS_DONE;
    return error->kind == ERROR_MISMATCH ? STATUS_REFUSED : STATUS_TROUBLE;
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
    return conclude(request, install, ok, print_applied, &report, &error);
}

ExitStatus command_recover(const Request *request)
{
    const char *install = request->operands.items[0];
    Error error;
    ApplyReport report = {0};
    Task task;
    task_start(&task, request);
    work_begin(&task.work, "recovering", 0, 0);
    const bool ok = apply_recover(install, &report, &error);
    task_finish(&task);
    return conclude(request, install, ok, print_settled, &report, &error);
}

ExitStatus command_rollback(const Request *request)
{
    const char *install = request->operands.items[0];
    Error error;
    ApplyReport report = {0};
    Task task;
    task_start(&task, request);
    const bool ok = apply_rollback(install, &report, &task.work, &error);
    task_finish(&task);
    return conclude(request, install, ok, print_settled, &report, &error);
}
