/* Shipping what is held back although something needs it. */
#ifndef SHIPDIFF_UI_MODEL_MEND_H
#define SHIPDIFF_UI_MODEL_MEND_H

#include "studio/audit/references.h"

/* Starts zeroed but for the first two. Each round finds, and the caller ships what was found. */
typedef struct {
    const Plan *plan;
    EntryId top; /* the references with an end at or beneath it are mended */
    size_t rounds;
    BrokenReferences others; /* those that were broken already, and stay so */
    EntryList missing;       /* what the last round found */
} Mend;

/* A JobRun. After the first round it also finds what shipping has broken in turn. */
MUST_CHECK bool mend_find_missing(void *context, Work *work, Error *error);
void mend_free(Mend *mend);

#endif
