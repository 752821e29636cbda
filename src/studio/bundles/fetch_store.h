/*
 * Downloads, whole or partial, in DIR/.shipdiff/fetch. Each is named by the MD5 that it is to have,
 * so a later run resumes only the same content. They stay until a fetch is committed.
 */
#ifndef SHIPDIFF_STUDIO_BUNDLES_FETCH_STORE_H
#define SHIPDIFF_STUDIO_BUNDLES_FETCH_STORE_H

#include "player/install/install.h"
#include "studio/bundles/fetch.h"

typedef struct {
    const Install *install;
    Server *server;
    FetchReport *report;
    Work *work;
    int folder; /* -1 until it is opened */
} FetchStore;

typedef struct {
    const char *name; /* on the server */
    Digest md5;
    Digest sha256; /* once it is whole */
} Wanted;

/*
 * Ends with each of `wanted` whole and checked in `folder`, and nothing else there. They are
 * sorted by MD5, and no two share one. Wrong bytes and a missing file are an ERROR_FORMAT.
 */
MUST_CHECK bool fetch_store_fill(FetchStore *store, Wanted *wanted, size_t count, Error *error);

/* Leaves no empty folder behind, and with `discard` no download either. */
void fetch_store_close(FetchStore *store, bool discard);

#endif
