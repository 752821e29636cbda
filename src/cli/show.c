#include "cli/commands.h"
#include "cli/reporting.h"
#include "cli/screen.h"
#include "cli/shared/console.h"
#include "cli/shared/task.h"
#include "studio/audit/audit.h"
#include "studio/plan/review.h"
#include "studio/show/to_plan.h"
#include "ui/browser.h"

static bool read_patch(Comparison *shown, const Request *request, Notes *mismatches, Error *error)
{
    if (request->studio->review_path &&
        !review_load(request->studio->review_path, &shown->rules, error))
        return false;
    Task task;
    task_start(&task, request);
    const bool ok = patch_to_plan(request->operands.items[0], request->apply.key_path,
                                  request->studio->old_path, request_reading(request), &shown->plan,
                                  mismatches, &task.work, error) &&
                    plan_decide(shown->plan, &shown->rules, &task.work, error) &&
                    plan_find_stale(shown->plan, &shown->rules, &task.work, error) &&
                    audit_plan(shown->plan, NULL, &shown->warnings, &task.work, error);
    task_finish(&task);
    return ok && work_advance(&task.work, 0, 0, error);
}

static bool print_patch(const Request *request, ExitStatus *status, Error *error)
{
    Comparison shown = {0};
    Notes mismatches = {0};
    const bool ok =
        read_patch(&shown, request, &mismatches, error) && reporting_print(&shown, request, error);
    console_say_notes(&mismatches);
    for (size_t i = 0; ok && i < shown.warnings.count; i++)
        console_say("warning: %s", shown.warnings.items[i].text);
    if (ok && (!comparison_passes_gate(&shown, request) ||
               (request->studio->build.strict && shown.warnings.count + mismatches.count > 0)))
        *status = STATUS_WARNED;
    notes_free(&mismatches);
    comparison_free(&shown);
    return ok;
}

static bool browse_patch(const Request *request, Error *error)
{
    const BrowserOptions options = {
        .patch_path = request->operands.items[0],
        .key_path = request->apply.key_path,
        .old_path = request->studio->old_path,
        .review_path = request->studio->review_path,
        .reading = request_reading(request),
        .jobs = request->jobs,
    };
    BrowserOutcome outcome = {0};
    const bool ok = browser_run(&options, &outcome, error);
    console_say_notes(&outcome.notes);
    notes_free(&outcome.notes);
    notes_free(&outcome.replay);
    return ok;
}

ExitStatus command_show(const Request *request)
{
    Error error;
    ExitStatus status = STATUS_DONE;
    const bool is_gate = request->studio->build.strict || request->studio->build.require_review;
    const bool browses = !is_gate && request->studio->format == REPORT_PLAIN &&
                         !request->studio->explains && screen_is_there();
    const bool ok = browses ? browse_patch(request, &error) : print_patch(request, &status, &error);
    return ok ? status : console_fail(&error);
}
