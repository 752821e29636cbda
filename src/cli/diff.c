#include "cli/comparison.h"
#include "cli/console.h"

static bool ships_anything(const Plan *plan)
{
    EntryId entry = plan_next_listed(plan, ROOT_ENTRY);
    while (entry != NO_ENTRY && !plan_ships(plan, entry))
        entry = plan_next_listed(plan, entry);
    return entry != NO_ENTRY;
}

/* Gives how many there are. */
static size_t warn_of_conflicts(const Plan *plan)
{
    Notes conflicts = {0};
    plan_find_conflicts(plan, &conflicts);
    for (size_t i = 0; i < conflicts.count; i++)
        console_say("warning: %s", conflicts.items[i]);
    const size_t count = conflicts.count;
    notes_free(&conflicts);
    return count;
}

ExitStatus command_diff(const Request *request)
{
    Error error;
    Comparison comparison = {.only_checks = true};
    ExitStatus status;
    if (comparison_run(&comparison, request, &error) &&
        report_write(comparison.plan, request->format, text_locale_charset(), console_sink(),
                     &error)) {
        const size_t warnings = comparison.warnings.count + warn_of_conflicts(comparison.plan);
        status = ships_anything(comparison.plan) ? STATUS_DIFFERENT : STATUS_DONE;
        if (request->build.strict && warnings > 0)
            status = STATUS_WARNED;
    } else {
        status = console_fail(&error);
    }
    comparison_free(&comparison);
    return status;
}
