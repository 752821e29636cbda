#include "core/delta/model_lane.h"

#include <string.h>

#include "core/base/arithmetic.h"

bool lane_read(const Lane *lane, int64_t offset, uint8_t *bytes, size_t size, Error *error)
{
    const int64_t start = MAX(offset, 0);
    const int64_t end = MIN(offset + (int64_t)size, (int64_t)lane->base->size);
    if (end - start != (int64_t)size)
        memset(bytes, 0, size);
    return start >= end || source_read(lane->base, (uint64_t)start, bytes + (start - offset),
                                       (size_t)(end - start), error);
}

bool lane_check(const Lane *lane, Error *error)
{
    if (coder_overrun(&lane->coder))
        return error_format(error, "the delta's modelled data is cut short");
    return work_advance(lane->work, 0, 0, error);
}
