#include "player/api/phases.h"

#include <string.h>

#include "core/base/arithmetic.h"
#include "core/base/memory.h"

/* Every other step only reads. */
static shipdiff_phase phase_of(const char *step)
{
    static const struct {
        const char *step;
        shipdiff_phase phase;
    } steps[] = {
        {"downloading", SHIPDIFF_DOWNLOAD},
        {"staging", SHIPDIFF_STAGE},
        {"committing", SHIPDIFF_COMMIT},
        {"recovering", SHIPDIFF_COMMIT},
    };
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        if (strcmp(steps[i].step, step) == 0)
            return steps[i].phase;
    return SHIPDIFF_CHECK;
}

static PhaseCount count_step(const Progress *progress)
{
    const bool in_bytes = progress->bytes_total > 0;
    const uint64_t done = in_bytes ? progress->bytes : progress->files;
    const uint64_t total = in_bytes ? progress->bytes_total : progress->files_total;
    return (PhaseCount){phase_of(progress->phase), MIN(done, total), total};
}

void phase_meter_look(void *context, WatchEvent event)
{
    PhaseMeter *meter = context;
    meter->in_step |= event == WATCH_STEP_BEGAN;
    if (!meter->in_step || !meter->report)
        return;
    meter->in_step = event != WATCH_STEP_ENDED;
    PhaseCount now = count_step(meter->progress);
    const bool same_phase = meter->has_reported && now.phase == meter->reported.phase;
    if (event == WATCH_STEP_BEGAN)
        meter->done_before_step = same_phase ? meter->reported.done : 0;
    now.done += meter->done_before_step;
    now.total += meter->done_before_step;
    if (same_phase && now.done == meter->reported.done && now.total == meter->reported.total)
        return;
    meter->reported = now;
    meter->has_reported = true;
    meter->report(meter->context, now.phase, now.done, now.total);
}
