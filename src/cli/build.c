#include "cli/commands.h"
#include "cli/comparison.h"
#include "cli/shared/console.h"
#include "cli/shared/task.h"
#include "cli/signing.h"
#include "studio/plan/review.h"

static bool warn_of_saved_decisions(const Plan *plan)
{
    Error ignored;
    Rules saved = {0};
    char *path = review_default_path(plan->tree[SIDE_OLD]->real_path,
                                     plan->tree[SIDE_NEW]->real_path, &ignored);
    const bool any = path && review_load(path, &saved, &ignored) && saved.list.count > 0;
    if (any)
        console_say("warning: the browser has saved %zu decision%s for these trees, which this "
                    "patch leaves out; to use them, add --review %s",
                    saved.list.count, text_plural(saved.list.count), path);
    rules_free(&saved);
    free(path);
    return any;
}

static bool check_warnings(const Comparison *comparison, const Request *request, Error *error)
{
    const size_t count = comparison->warnings.count + (!request->studio->review_path &&
                                                       warn_of_saved_decisions(comparison->plan));
    return count == 0 || !request->studio->build.strict ||
           error_raise(error, ERROR_MISMATCH, "%zu warning%s under --strict; nothing was written",
                       count, text_plural(count));
}

static bool check_marks(const Comparison *comparison, const Request *request, Error *error)
{
    if (comparison_passes_gate(comparison, request))
        return true;
    const Tally tally = plan_tally(comparison->plan, ROOT_ENTRY);
    if (tally.rejected > 0)
        return error_raise(error, ERROR_MISMATCH,
                           "%u rejected change%s to hold back or mend; nothing was written",
                           tally.rejected, text_plural(tally.rejected));
    return error_raise(error, ERROR_MISMATCH,
                       "%u unreviewed change%s under --require-review; nothing was written",
                       tally.unreviewed, text_plural(tally.unreviewed));
}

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
                    check_marks(&comparison, request, &error) &&
                    check_warnings(&comparison, request, &error) &&
                    write_patch(comparison.plan, request, &build, &error);
    signer_wipe(&signer);
    comparison_free(&comparison);
    return ok ? STATUS_DONE : console_fail(&error);
}
