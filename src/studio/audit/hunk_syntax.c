#include "studio/audit/hunk_syntax.h"

#include "studio/explain/change.h"
#include "studio/plan/hunks.h"
#include "studio/plan/warning_checks.h"

static bool is_malformed(const Viewer *viewer, const Subject *subject, Work *work)
{
    Rendering rendering = {0};
    Error error;
    const bool malformed = subject->content && subject->text &&
                           !viewer->render(subject, &rendering, work, &error) &&
                           error.kind == ERROR_FORMAT;
    rendering_free(&rendering);
    return malformed;
}

/* The viewer that reads both builds' files but not the target's, or NULL. */
static const Viewer *find_refusing_viewer(const Plan *plan, EntryId entry, Work *work)
{
    const Explainer of_builds = {.plan = plan}, of_target = {.plan = plan, .shows_target = true};
    OpenChange builds = {0}, target = {0};
    Error ignored; /* the build reports a file that cannot be read or composed */
    const bool refuses = change_open(&of_builds, entry, &builds, work, &ignored) && builds.viewer &&
                         builds.viewer->style == LINES_REFORMATTED &&
                         change_open(&of_target, entry, &target, work, &ignored) &&
                         is_malformed(builds.viewer, &target.subjects[SIDE_NEW], work) &&
                         !is_malformed(builds.viewer, &builds.subjects[SIDE_OLD], work) &&
                         !is_malformed(builds.viewer, &builds.subjects[SIDE_NEW], work);
    const Viewer *viewer = refuses ? builds.viewer : NULL;
    change_close(&target);
    change_close(&builds);
    return viewer;
}

/* A file with held hunks counts as held, so the tallies lead past every folder without one. */
static EntryId next_near_holds(const Plan *plan, EntryId id)
{
    return plan_next(plan, id,
                     plan_entry(plan, id)->child_count > 0 && plan_tally(plan, id).held > 0);
}

static bool has_hunks_rule(const Plan *plan)
{
    for (size_t i = 0; plan->rules && i < plan->rules->list.count; i++)
        if (plan->rules->list.items[i]->kind == RULE_HUNKS)
            return true;
    return false;
}

bool hunk_syntax_warn(const Plan *plan, Warnings *warnings, Work *work, Error *error)
{
    if (!has_hunks_rule(plan))
        return true;
    for (EntryId id = ROOT_ENTRY; id != NO_ENTRY; id = next_near_holds(plan, id)) {
        if (!plan_can_take_hunks(plan, id) || !plan_hunks(plan, id))
            continue;
        const Viewer *viewer = find_refusing_viewer(plan, id, work);
        if (!work_advance(work, 0, 0, error))
            return false;
        if (!viewer)
            continue;
        char *count = hunks_describe(plan_hunks(plan, id));
        warn_at(plan, id, warnings,
                string_format("ships %s, and is then no valid %s", count, viewer->name));
        free(count);
    }
    return true;
}
