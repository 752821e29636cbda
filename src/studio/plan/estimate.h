/* What to tell people of a tally's cost. */
#ifndef SHIPDIFF_STUDIO_PLAN_ESTIMATE_H
#define SHIPDIFF_STUDIO_PLAN_ESTIMATE_H

#include "core/base/text.h"
#include "studio/plan/plan.h"

typedef struct {
    char text[48];
} EstimateText;

/* Whether one figure is within a factor of two of all that the lines may come to. */
bool estimate_is_known(const Tally *tally);
/* That figure, or "?". */
SizeText estimate_short(const Tally *tally);
/* The figure after `prefix`, such as "about ", or "unknown (1.0 KB to 3.2 MB)". */
EstimateText estimate_long(const Tally *tally, const char *prefix);

#endif
