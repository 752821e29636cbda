/* The client: brings a folder up to date with a platform folder on a static web server. */
#ifndef SHIPDIFF_BUNDLES_FETCH_H
#define SHIPDIFF_BUNDLES_FETCH_H

#include "apply/apply.h"

typedef struct {
    unsigned retries;       /* for each file, and for a server that changes meanwhile */
    unsigned stall_seconds; /* how long a try may bring no byte */
} FetchOptions;

#define FETCH_USUAL ((FetchOptions){.retries = 5, .stall_seconds = 30})

/* Starts zeroed. */
typedef struct {
    ApplyReport applied;
    _Atomic uint64_t downloaded_files, downloaded_bytes; /* of bundles */
} FetchReport;

/*
 * Readies libcurl. Call it before fetch_bundles, while the process has one thread. The process must
 * also ignore SIGPIPE, which a TLS library can raise.
 */
MUST_CHECK bool fetch_start_library(Error *error);

/*
 * The folder ends wholly as the server has it, or as it was. Each thread of `work` downloads one
 * bundle at a time; cancelling it stops the fetch up to the commit point.
 */
MUST_CHECK bool fetch_bundles(const char *url, const char *folder, FetchOptions options,
                              FetchReport *report, Work *work, Error *error);

#endif
