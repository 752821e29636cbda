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
    /* These start zeroed. */
    bool is_whole;
    Digest wrong_md5;       /* of what the server last sent, while that lies in the store */
    bool is_wrong_for_good; /* it sent the same twice, the second time past caches */
} Wanted;

/*
 * Ends with each of `wanted` whole and checked in `folder`, and nothing else there. They are
 * sorted by MD5, and no two share one. Wrong bytes and a missing file are an ERROR_FORMAT.
 * If wrong bytes are the only fault, it sets `*may_mend`, and another call asks for them again.
 */
MUST_CHECK bool fetch_store_fill(FetchStore *store, Wanted *wanted, size_t count, bool *may_mend,
                                 Error *error);
/* Names wrong downloads by the MD5 that they have, for a newer list is likely to want them. */
void fetch_store_keep_wrong(const FetchStore *store, const Wanted *wanted, size_t count);

/* Leaves no empty folder behind, and with `discard` no download either. */
void fetch_store_close(FetchStore *store, bool discard);

#endif
