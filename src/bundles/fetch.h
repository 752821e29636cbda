/* The client: brings a folder up to date with a platform folder on a static web server. */
#ifndef SHIPDIFF_BUNDLES_FETCH_H
#define SHIPDIFF_BUNDLES_FETCH_H

#include "apply/apply.h"

/* Starts zeroed. */
typedef struct {
    ApplyReport applied;
    uint64_t downloaded_files, downloaded_bytes;
} FetchReport;

MUST_CHECK bool fetch_bundles(const char *url, const char *folder, FetchReport *report, Work *work,
                              Error *error);

#endif
