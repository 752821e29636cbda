#include "player/api/call.h"

static bool carry_out(const Call *call, ApplyReport *report, Work *work, Error *error)
{
    if (call->kind == CALL_APPLY)
        return apply_patch(call->patch, call->install, &call->options, report, work, error);
    if (call->kind == CALL_ROLLBACK)
        return apply_rollback(call->install, report, work, error);
    work_begin(work, "recovering", 0, 0);
    return apply_recover(call->install, report, error);
}

void call_run(const Call *call, Work *work, Outcome *outcome)
{
    Error error;
    ApplyReport report = {0};
    if (!carry_out(call, &report, work, &error))
        outcome_of_error(outcome, &report, &error);
    else if (call->kind == CALL_APPLY)
        outcome_of_update(outcome, &report, call->install, call->options.dry_run, "");
    else
        outcome_of_settling(outcome, &report, call->install);
}
