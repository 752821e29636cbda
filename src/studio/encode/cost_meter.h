/* Shares a delta's bytes out among the files of its target. */
#ifndef SHIPDIFF_STUDIO_ENCODE_COST_METER_H
#define SHIPDIFF_STUDIO_ENCODE_COST_METER_H

#include "studio/encode/delta_encode.h"

typedef struct CostMeter CostMeter;

/* It borrows `ends`, where each file ends in the target, and adds to `costs`. */
NEVER_NULL CostMeter *cost_meter_new(const uint64_t *ends, uint64_t *costs, size_t count);
SegmentObserver cost_meter_observer(CostMeter *meter);
void cost_meter_free(CostMeter *meter);

#endif
