#include "cli/commands.h"
#include "cli/reporting.h"
#include "cli/shared/console.h"

static bool ships_anything(const Plan *plan)
{
    EntryId entry = plan_next_listed(plan, ROOT_ENTRY);
    while (entry != NO_ENTRY && !plan_ships(plan, entry))
        entry = plan_next_listed(plan, entry);
    return entry != NO_ENTRY;
}

/* What would stop `build` is a warning here. */
static void warn_of_conflicts(Comparison *comparison)
{
    Notes conflicts = {0};
    plan_find_conflicts(comparison->plan, &conflicts);
    for (size_t i = 0; i < conflicts.count; i++) {
        console_say("warning: %s", conflicts.items[i]);
        array_push(&comparison->warnings, (Warning){NO_ENTRY, string_copy(conflicts.items[i])});
    }
    notes_free(&conflicts);
}

ExitStatus command_diff(const Request *request)
{
    Error error;
    Comparison comparison = {.only_checks = true};
    ExitStatus status;
    const bool compared = comparison_run(&comparison, request, &error);
    if (compared)
        warn_of_conflicts(&comparison);
    if (compared && reporting_print(&comparison, request, &error)) {
        status = ships_anything(comparison.plan) ? STATUS_DIFFERENT : STATUS_DONE;
        if (!comparison_passes_gate(&comparison, request) ||
            (request->studio->build.strict && comparison.warnings.count > 0))
            status = STATUS_WARNED;
    } else {
        status = console_fail(&error);
    }
    comparison_free(&comparison);
    return status;
}
