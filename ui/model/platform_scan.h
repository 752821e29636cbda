/* What each platform's folder holds and would bump, found in the background. */
#ifndef SHIPDIFF_UI_MODEL_PLATFORM_SCAN_H
#define SHIPDIFF_UI_MODEL_PLATFORM_SCAN_H

#include "studio/bundles/bundles.h"
#include "ui/kit/job.h"

typedef enum {
    SCAN_ABSENT, /* the platform has no folder */
    SCAN_UNREAD,
    SCAN_KNOWN,
    SCAN_TROUBLE
} ScanState;

typedef struct {
    Platform platform;
    ScanState state;
    BundlePreview preview; /* empty unless known; what would be bumped comes first */
    size_t counts[BUNDLE_REMOVED + 1];
    char *trouble;
} ScannedPlatform;

/* Stays in place: its job reads one platform at a time, so that rows fill in as they are found. */
typedef struct {
    Jobs *jobs;
    BundleJob request;                /* its platform is the one being read */
    ARRAY(ScannedPlatform) platforms; /* those that had a folder at the start come first */
    Notes folders;                    /* the names of those in the root */
    ScannedPlatform *reading;
    BundlePreview found; /* the job's own */
    Job job;
} PlatformScan;

void platform_scan_start(PlatformScan *scan, Jobs *jobs, const BundleJob *request);
/* Stops reading, until the next platform_scan_refresh. */
void platform_scan_pause(PlatformScan *scan);
/* Reads this platform again, or all of them for NULL. */
void platform_scan_refresh(PlatformScan *scan, ScannedPlatform *scanned);
void platform_scan_free(PlatformScan *scan);

#endif
