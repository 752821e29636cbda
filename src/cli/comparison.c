#include "cli/comparison.h"

#include "cli/shared/console.h"
#include "cli/shared/task.h"
#include "core/base/text.h"
#include "studio/audit/audit.h"
#include "studio/plan/gate.h"
#include "studio/plan/review.h"
#include "studio/releases/releases.h"

static void say_plan_notes(const Plan *plan)
{
    for (size_t i = 0; i < plan->notes.count; i++) {
        char *path = plan_path_text(plan, plan->notes.items[i].entry);
        console_say("%s: %s", path, plan->notes.items[i].text);
        free(path);
    }
    Notes unchecked = {0};
    if (plan->only_checks)
        plan_note_uncovered(plan, &unchecked);
    for (size_t i = 0; i < unchecked.count; i++)
        console_say("%s", unchecked.items[i]);
    notes_free(&unchecked);
}

static bool compare_candidate(Comparison *comparison, const char *name, Work *work, Error *error)
{
    if (!name)
        return true;
    Tree *const *trees = comparison->plan->tree;
    char *path = releases_locate(NULL, name, trees[SIDE_OLD]->path, trees[SIDE_NEW]->path);
    const bool ok = since_compare(path, comparison->plan, &comparison->since, work, error);
    free(path);
    return ok;
}

bool comparison_run(Comparison *comparison, const Request *request, Error *error)
{
    Rules *rules = &comparison->rules;
    if ((request->studio->review_path &&
         !review_load(request->studio->review_path, rules, error)) ||
        !request_add_rules(request, rules, error))
        return false;
    const bool has_rules = rules->list.count > 0;
    Task task;
    task_start(&task, request);
    bool ok = plan_compare(request->operands.items[0], request->operands.items[1],
                           request_reading(request), &comparison->plan, &task.work, error);
    const bool checks_list =
        ok && comparison->only_checks && comparison->plan->tree[SIDE_OLD]->is_md5_list;
    if (checks_list)
        comparison->plan->only_checks = true;
    ok = ok &&
         ((!has_rules && !checks_list) ||
          (plan_decide(comparison->plan, rules, &task.work, error) &&
           plan_find_stale(comparison->plan, rules, &task.work, error))) &&
         audit_plan(comparison->plan, NULL, &comparison->warnings, &task.work, error);
    ok = ok && compare_candidate(comparison, request->studio->since, &task.work, error);
    task_finish(&task);
    /* A signal that came after the engine's last look must still stop the command. */
    ok = ok && work_advance(&task.work, 0, 0, error);
    if (ok && !request->quiet)
        say_plan_notes(comparison->plan);
    for (size_t i = 0; ok && !request->quiet && i < comparison->warnings.notes.count; i++)
        console_say("%s", comparison->warnings.notes.items[i].text);
    for (size_t i = 0; ok && i < comparison->warnings.count; i++)
        console_say("warning: %s", comparison->warnings.items[i].text);
    return ok;
}

bool comparison_passes_gate(const Comparison *comparison, const Request *request)
{
    Notes objections = {0};
    gate_find_objections(comparison->plan, request->studio->build.require_review, &objections);
    console_say_notes(&objections);
    const bool passes = objections.count == 0;
    notes_free(&objections);
    return passes;
}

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

bool comparison_check_gates(const Comparison *comparison, const Request *request, Error *error)
{
    return check_marks(comparison, request, error) && check_warnings(comparison, request, error);
}

void comparison_free(Comparison *comparison)
{
    warnings_free(&comparison->warnings);
    since_free(comparison->since);
    plan_free(comparison->plan);
    rules_free(&comparison->rules);
}
