#include "studio/audit/audit.h"

#include "studio/audit/bundle_junk.h"
#include "studio/audit/hunk_syntax.h"
#include "studio/audit/references.h"
#include "studio/audit/reverts.h"
#include "studio/plan/warning_checks.h"

static bool fill_memo(const Plan *plan, AuditMemo *memo, Work *work, Error *error)
{
    if (memo->known)
        return true;
    warnings_free(&memo->findings);
    memo->known = bundle_junk_find(plan, &memo->findings, work, error) &&
                  (plan->finished || reverts_find(plan, &memo->findings, work, error));
    return memo->known;
}

static void warn_of_findings(const Plan *plan, const Warnings *findings, Warnings *warnings)
{
    for (size_t i = 0; i < findings->count; i++) {
        const Warning *finding = &findings->items[i];
        const EntryId decided = plan_decided_entry(plan, finding->entry);
        if (plan_target_side(plan, decided) == SIDE_NEW)
            array_push(warnings, (Warning){finding->entry, string_copy(finding->text)});
    }
}

static bool warn_of_references(const Plan *plan, Warnings *warnings, Work *work, Error *error)
{
    BrokenReferences broken = {0};
    const bool ok = references_find_broken(plan, &broken, work, error);
    for (size_t i = 0; ok && i < broken.count; i++) {
        warn_at(plan, broken.items[i].user, warnings, reference_describe(plan, &broken.items[i]));
        array_push(&warnings->lacking, broken.items[i].user);
    }
    array_free(&broken);
    return ok;
}

bool audit_plan(const Plan *plan, AuditMemo *memo, Warnings *warnings, Work *work, Error *error)
{
    AuditMemo own = {0};
    memo = memo ? memo : &own;
    const bool ok = fill_memo(plan, memo, work, error);
    if (ok)
        warn_of_findings(plan, &memo->findings, warnings);
    audit_memo_free(&own);
    return ok && warn_of_references(plan, warnings, work, error) &&
           hunk_syntax_warn(plan, warnings, work, error) &&
           warnings_find(plan, warnings, work, error);
}

void audit_memo_free(AuditMemo *memo)
{
    warnings_free(&memo->findings);
    memo->known = false;
}
