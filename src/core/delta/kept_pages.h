/*
 * The earlier output that a delta's repeats read. The delta's end lists the pages that they need,
 * and only those are kept, in scratch space.
 */
#ifndef SHIPDIFF_CORE_DELTA_KEPT_PAGES_H
#define SHIPDIFF_CORE_DELTA_KEPT_PAGES_H

#include "core/io/source.h"

enum {
    KEPT_PAGES_LENGTH_BYTES = 4
};

/* Pages are larger in a very large target, so that their list stays small. */
unsigned kept_pages_bits(uint64_t target_size);
size_t kept_pages_count(uint64_t target_size);

typedef struct KeptPages KeptPages;

/* Reads the end of `delta`. Gives NULL if it has no repeats; the rest accept that. */
MUST_CHECK bool kept_pages_open(Source *delta, uint64_t target_size, KeptPages **kept,
                                const Work *work, Error *error);
void kept_pages_free(KeptPages *kept);

/* Whether any of these bytes of the target must be given to kept_pages_offer, and so not skipped.
 */
bool kept_pages_want(const KeptPages *kept, uint64_t offset, uint64_t size);
MUST_CHECK bool kept_pages_offer(KeptPages *kept, uint64_t offset, const uint8_t *bytes,
                                 size_t size, Error *error);
/* What was not kept is an ERROR_FORMAT. */
MUST_CHECK bool kept_pages_read(const KeptPages *kept, uint64_t offset, uint8_t *bytes, size_t size,
                                Error *error);

#endif
