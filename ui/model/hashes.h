/* The hashes of one entry's two sides, made in the background. */
#ifndef SHIPDIFF_UI_MODEL_HASHES_H
#define SHIPDIFF_UI_MODEL_HASHES_H

#include "studio/plan/plan.h"
#include "ui/kit/job.h"

typedef struct {
    Jobs *jobs;
    const Plan *plan; /* of `loading` */
    EntryId loading;
    bool loaded;
    Digest digests[SIDE_COUNT]; /* "none" for a side that is absent or cannot be read */
    Job job;
} Hashes;

void hashes_init(Hashes *hashes, Jobs *jobs);
void hashes_free(Hashes *hashes);
/* The entry that is hashed for a side: itself, its counterpart, or NO_ENTRY. */
EntryId hashes_end(const Plan *plan, EntryId entry, Side side);
/* Whether `digests` are this entry's. If not, they are started. */
bool hashes_get(Hashes *hashes, const Plan *plan, EntryId entry);

#endif
