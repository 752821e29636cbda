/* What each platform's folder holds and would bump, found in the background. */
#ifndef SHIPDIFF_UI_MODEL_STOCK_H
#define SHIPDIFF_UI_MODEL_STOCK_H

#include "studio/bundles/bundles.h"
#include "ui/kit/job.h"

typedef enum {
    HOLDING_ABSENT, /* the platform has no folder */
    HOLDING_UNREAD,
    HOLDING_KNOWN,
    HOLDING_TROUBLE
} HoldingState;

typedef struct {
    const Platform *platform;
    HoldingState state;
    BundlePreview preview; /* empty unless known; what would be bumped comes first */
    size_t counts[BUNDLE_REMOVED + 1];
    char *trouble;
} Holding;

/* Stays in place: its job reads one platform at a time, so that rows fill in as they are found. */
typedef struct {
    Jobs *jobs;
    BundleJob request;       /* its platform is the one being read */
    ARRAY(Holding) holdings; /* those that had a folder at the start come first */
    Holding *reading;
    BundlePreview found; /* the job's own */
    Job job;
} Stock;

void stock_start(Stock *stock, Jobs *jobs, const BundleJob *request);
/* Stops reading, until the next stock_refresh. */
void stock_pause(Stock *stock);
/* Reads this holding again, or all of them for NULL. */
void stock_refresh(Stock *stock, Holding *holding);
void stock_free(Stock *stock);

#endif
