#include "studio/plan/estimate.h"

#include <stdio.h>

#include "core/base/arithmetic.h"

/* Less than two, as the bounds themselves rest on typical sizes. */
#define TOLERANCE 1.8

static uint64_t least(const Tally *tally)
{
    return tally->cost - MIN(tally->may_save, tally->cost);
}

static uint64_t most(const Tally *tally)
{
    return tally->cost + tally->may_add;
}

bool estimate_is_known(const Tally *tally)
{
    return (double)most(tally) <= TOLERANCE * TOLERANCE * (double)least(tally);
}

SizeText estimate_short(const Tally *tally)
{
    if (!estimate_is_known(tally))
        return (SizeText){"?"};
    const uint64_t low = (uint64_t)((double)most(tally) / TOLERANCE);
    const uint64_t high = (uint64_t)((double)least(tally) * TOLERANCE);
    return text_size(MAX(low, MIN(tally->cost, high)));
}

EstimateText estimate_long(const Tally *tally, const char *prefix)
{
    EstimateText out;
    if (estimate_is_known(tally))
        snprintf(out.text, sizeof out.text, "%s%s", prefix, estimate_short(tally).text);
    else
        snprintf(out.text, sizeof out.text, "unknown (%s to %s)", text_size(least(tally)).text,
                 text_size(most(tally)).text);
    return out;
}
