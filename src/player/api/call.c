#include "player/api/call.h"

#include "core/base/scope.h"
#include "player/install/transaction.h"

typedef struct {
    const Call *call;
    Work *work;
    Outcome *outcome;
    bool is_settled;
} Attempt;

static bool carry_out(const Call *call, ApplyReport *report, Work *work, Error *error)
{
    if (call->kind == CALL_APPLY)
        return apply_patch(call->patch, call->install, &call->options, report, work, error);
    if (call->kind == CALL_ROLLBACK)
        return apply_rollback(call->install, report, work, error);
    work_begin(work, "recovering", 0, 0);
    return apply_recover(call->install, report, error);
}

static void run_update(const Call *call, Work *work, Outcome *outcome)
{
    Error error;
    ApplyReport applied = {0};
    FollowReport report = {0};
    if (follow_channel(call->feed, call->install, &call->options, &call->follow, &applied, &report,
                       work, &error))
        outcome_of_following(outcome, &applied, &report, call->install);
    else
        outcome_of_error(outcome, &applied, &error);
}

static void run_attempt(void *context)
{
    const Attempt *attempt = context;
    const Call *call = attempt->call;
    Outcome *outcome = attempt->outcome;
    if (call->kind == CALL_UPDATE) {
        run_update(call, attempt->work, outcome);
        return;
    }
    Error error;
    ApplyReport report = {0};
    if (!carry_out(call, &report, attempt->work, &error))
        outcome_of_error(outcome, &report, &error);
    else if (call->kind == CALL_APPLY)
        outcome_of_update(outcome, &report, call->install, call->options.dry_run, "");
    else
        outcome_of_settling(outcome, &report, call->install);
}

/* A dry run leaves only scratch files, and must not finish an update that it found interrupted. */
static void settle_attempt(void *context)
{
    Attempt *attempt = context;
    Install install;
    ApplyReport report = {0};
    Error error;
    bool must_stay = false;
    attempt->is_settled =
        install_lock(attempt->call->install, &install, &error) &&
        (!attempt->call->options.dry_run || transaction_is_pending(&install, &must_stay, &error)) &&
        !must_stay && transaction_settle(&install, false, &report, &error);
    install_unlock(&install);
    apply_report_free(&report);
}

void call_run(const Call *call, Work *work, Outcome *outcome)
{
    Attempt attempt = {.call = call, .work = work, .outcome = outcome};
    if (scope_run(run_attempt, &attempt))
        return;
    work->scratch = NULL;
    if (scope_run(settle_attempt, &attempt) && attempt.is_settled)
        outcome_fail(outcome, "out of memory; the install is wholly old or wholly new");
    else
        outcome_fail(outcome, "out of memory; run `recover` before the install is used");
}

ExitStatus call_status(const Call *call, const Outcome *outcome)
{
    const bool is_found = call->kind == CALL_UPDATE && outcome->result == SHIPDIFF_AVAILABLE;
    return is_found ? STATUS_AVAILABLE : outcome_status(outcome);
}
