/* The Resource folder of a patch that is being written: equal payloads are stored once. */
#ifndef SHIPDIFF_STUDIO_BUILD_PAYLOADS_H
#define SHIPDIFF_STUDIO_BUILD_PAYLOADS_H

#include "core/base/memory.h"
#include "core/io/digest.h"

typedef struct {
    int folder;
    const char *name; /* of the patch, for messages */
    Arena *strings;   /* where the payloads' names go */
    void *by_digest;  /* a tsearch tree */
    size_t count;
    _Atomic uint64_t bytes;
} Payloads;

/* The payload's name. True in `*is_new` obliges the caller to write it. */
const char *payloads_name(Payloads *payloads, const Digest *digest, bool *is_new);

/* Threads may write different payloads at once. */
MUST_CHECK bool payloads_write(Payloads *payloads, const char *name, Source *content, Work *work,
                               Error *error);

/* Hashes, names and, if it is new, writes a payload. */
MUST_CHECK bool payloads_add(Payloads *payloads, Source *content, const char **name, Digest *digest,
                             Work *work, Error *error);

void payloads_free(Payloads *payloads);

#endif
