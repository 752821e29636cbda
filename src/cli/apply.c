#include "apply/apply.h"
#include "cli/console.h"
#include "cli/task.h"

static bool print_summary(const char *install, const ApplyReport *report, Error *error)
{
    /* A script that was typed by hand may have no labels. */
    const bool labelled =
        report->old_version && *report->old_version && report->new_version && *report->new_version;
    char *versions = labelled
                         ? string_format(" (%s to %s)", report->old_version, report->new_version)
                         : string_copy("");
    const bool ok = report->written == 0 && report->removed == 0
                        ? console_print_line(error, "%s is already up to date%s", install, versions)
                        : console_print_line(error, "Updated %s%s: %zu written, %zu removed",
                                             install, versions, report->written, report->removed);
    free(versions);
    return ok;
}

ExitStatus command_apply(const Request *request)
{
    const char *install = request->operands.items[1];
    Error error;
    ApplyReport report = {0};
    Task task;
    task_start(&task, request);
    bool ok = apply_patch(request->operands.items[0], install, &request->apply, &report, &task.work,
                          &error);
    task_finish(&task);
    if (!ok || !request->quiet)
        console_say_notes(&report.notes);
    ok = ok && (request->quiet || print_summary(install, &report, &error));
    apply_report_free(&report);
    if (ok)
        return STATUS_DONE;
    console_say("%s", error.message);
    return error.kind == ERROR_MISMATCH ? STATUS_REFUSED : STATUS_TROUBLE;
}
