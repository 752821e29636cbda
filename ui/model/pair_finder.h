/* The plan's pairs, found in the background unless that is over before anyone could press a key. */
#ifndef SHIPDIFF_UI_MODEL_PAIR_FINDER_H
#define SHIPDIFF_UI_MODEL_PAIR_FINDER_H

#include "studio/pair/pairs.h"
#include "ui/kit/job.h"

/* The owner sets the first three fields. */
typedef struct {
    Jobs *jobs;
    void (*found)(void *context); /* the plan has gained pairs from the background */
    void *context;

    Plan *plan;
    PairSearch *search; /* NULL once it is done */
    Job job;
} PairFinder;

/* No job may be reading the plan yet. If it finds the pairs at once, `found` is not called. */
void pair_finder_start(PairFinder *finder, Plan *plan);
void pair_finder_free(PairFinder *finder);

#endif
