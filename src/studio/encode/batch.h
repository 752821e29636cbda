/* Work on each member of a package beside its old version, in parallel runs of neighbours. */
#ifndef SHIPDIFF_STUDIO_ENCODE_BATCH_H
#define SHIPDIFF_STUDIO_ENCODE_BATCH_H

#include "core/package/package.h"

typedef struct {
    const Package *old, *target;
    Source *old_window, *target_window;
    size_t first, stop; /* its members' places in `target->by_offset` */
    Work *work;
} Batch;

typedef bool BatchWorker(void *context, const Batch *batch, Error *error);

/* Where one batch ends and the next starts depends on `target` alone. */
MUST_CHECK bool batch_each(const Package *old, const Package *target, BatchWorker *worker,
                           void *context, Work *work, Error *error);

/* Whether two members are stored as the very same bytes. */
MUST_CHECK bool batch_stored_equal(const Batch *batch, uint32_t old_member, uint32_t new_member,
                                   bool *equal, Error *error);

#endif
