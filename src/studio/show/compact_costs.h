/* What each action of a compact patch adds to its size. */
#ifndef SHIPDIFF_STUDIO_SHOW_COMPACT_COSTS_H
#define SHIPDIFF_STUDIO_SHOW_COMPACT_COSTS_H

#include "core/patch/compact.h"
#include "studio/plan/plan.h"

/* By action, for a patch of `size` bytes. They add up to nearly that. The caller frees them. */
NEVER_NULL MeasuredCost *compact_costs(const Script *script, const Compact *compact, uint64_t size);

#endif
