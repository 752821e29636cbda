#include "cli/commands.h"
#include "cli/comparison.h"
#include "cli/shared/console.h"
#include "cli/shared/task.h"
#include "cli/signing.h"
#include "core/base/text.h"

static bool print_summary(const Plan *plan, const BuildOptions *options, const BuildReport *report,
                          Error *error)
{
    const Tally tally = plan_tally(plan, ROOT_ENTRY);
    Buffer totals = {0};
    report_totals(&tally, &totals);
    const bool ok = console_print_line(
        error, "Wrote %s (%s to %s, %s): %s", options->output,
        options->old_version ? options->old_version : build_default_version(plan, SIDE_OLD),
        options->new_version ? options->new_version : build_default_version(plan, SIDE_NEW),
        text_size(report->patch_bytes).text, buffer_text(&totals));
    buffer_free(&totals);
    return ok;
}

static bool write_patch(const Plan *plan, const Request *request, const BuildOptions *build,
                        Error *error)
{
    BuildReport report = {0};
    Task task;
    task_start(&task, request);
    bool ok = build_patch(plan, build, &report, &task.work, error);
    task_finish(&task);
    if (!ok || !request->quiet)
        console_say_notes(&report.notes);
    ok = ok && (request->quiet || print_summary(plan, build, &report, error));
    notes_free(&report.notes);
    return ok;
}

ExitStatus command_build(const Request *request)
{
    Error error;
    Comparison comparison = {0};
    BuildOptions build = request->studio->build;
    Signer signer;
    const bool ok = (request->studio->build.output ||
                     error_set(&error, "build needs -o PATCH, the folder or file to write")) &&
                    build_check_options(&build, &error) &&
                    build_check_outputs(request->operands.items[0], request->operands.items[1],
                                        &request->studio->build, &error) &&
                    signing_prepare(request, &signer, &build, &error) &&
                    comparison_run(&comparison, request, &error) &&
                    comparison_check_gates(&comparison, request, &error) &&
                    write_patch(comparison.plan, request, &build, &error);
    signer_wipe(&signer);
    comparison_free(&comparison);
    return ok ? STATUS_DONE : console_fail(&error);
}
