#include "studio/explain/findings.h"

#include <string.h>

#include "core/base/arithmetic.h"
#include "studio/explain/cosmetic.h"

typedef struct {
    const Explainer *explainer;
    Finding *first;
    Work *work;
} Batch;

/* Unity gives most components no name, and so they go by a number. */
static bool needs_label(const Plan *plan, EntryId entry)
{
    const Entry *found = plan_entry(plan, entry);
    if (found->change == CHANGE_NONE || plan_name(plan, entry)[0] != '#' ||
        !(change_is_object(plan, entry, SIDE_OLD) || change_is_object(plan, entry, SIDE_NEW)))
        return false;
    return !found->compared.object ||
           plan_entry(plan, plan_container(plan, entry))->opened.both_open;
}

static bool find_label(const Explainer *explainer, Finding *finding, Work *work, Error *error)
{
    OpenChange change = {0};
    Buffer label = {0};
    bool ok = change_open(explainer, finding->entry, &change, work, error);
    const Subject *subject =
        &change.subjects[change.subjects[SIDE_NEW].content ? SIDE_NEW : SIDE_OLD];
    if (ok && change.viewer && change.viewer->label)
        ok = change_ready_subjects(&change, work, error) &&
             change.viewer->label(subject, &label, work, error);
    if (ok && label.size > 0)
        finding->label = buffer_take_text(&label);
    buffer_free(&label);
    change_close(&change);
    return ok;
}

/* A file that cannot be read has no finding. Whoever looks at it is told why. */
static bool find_one(void *context, size_t index, unsigned thread, Error *error)
{
    (void)thread;
    const Batch *batch = context;
    Finding *finding = &batch->first[index];
    Cosmetic cosmetic = COSMETIC_NONE;
    if (finding->is_done)
        return true;
    const bool ok =
        work_advance(batch->work, 1, 0, error) &&
        cosmetic_prove(batch->explainer, finding->entry, &cosmetic, batch->work, error) &&
        (!needs_label(batch->explainer->plan, finding->entry) ||
         find_label(batch->explainer, finding, batch->work, error));
    finding->cosmetic = (uint8_t)cosmetic;
    finding->is_done = ok || error->kind != ERROR_CANCELLED;
    return finding->is_done;
}

bool findings_advance(Findings *findings, const Explainer *explainer, size_t most, Work *work,
                      Error *error)
{
    const Plan *plan = explainer->plan;
    for (; findings->examined < plan->entries.count && findings->list.count - findings->done < most;
         findings->examined++)
        if (cosmetic_is_possible(plan, findings->examined) || needs_label(plan, findings->examined))
            array_push(&findings->list, (Finding){.entry = findings->examined});
    const size_t count = MIN(findings->list.count - findings->done, most);
    if (count == 0)
        return true;
    Batch batch = {explainer, findings->list.items + findings->done, work};
    if (!work_each(work, count, find_one, &batch, error))
        return false;
    findings->done += count;
    return true;
}

bool findings_are_complete(const Findings *findings, const Plan *plan)
{
    return findings->examined == plan->entries.count && findings->done == findings->list.count;
}

uint32_t findings_count_cosmetic(const Findings *findings, size_t first, const Plan *plan)
{
    uint32_t count = 0;
    for (size_t i = first; i < findings->done; i++)
        count += findings->list.items[i].cosmetic != COSMETIC_NONE &&
                 !plan_entry(plan, findings->list.items[i].entry)->compared.object;
    return count;
}

void findings_free(Findings *findings)
{
    for (size_t i = 0; i < findings->list.count; i++)
        free(findings->list.items[i].label);
    array_free(&findings->list);
    *findings = (Findings){0};
}
