/* The client: brings a folder up to date with a platform folder on a static web server. */
#ifndef SHIPDIFF_STUDIO_BUNDLES_FETCH_H
#define SHIPDIFF_STUDIO_BUNDLES_FETCH_H

#include "player/install/apply.h"
#include "player/net/download.h"

/* Starts zeroed. */
typedef struct {
    ApplyReport applied;
    _Atomic uint64_t downloaded_files, downloaded_bytes; /* of bundles */
} FetchReport;

/*
 * The folder ends wholly as the server has it, or as it was. Each thread of `work` downloads one
 * bundle at a time; cancelling it stops the fetch up to the commit point.
 */
MUST_CHECK bool fetch_bundles(const char *url, const char *folder, DownloadOptions options,
                              FetchReport *report, Work *work, Error *error);

#endif
