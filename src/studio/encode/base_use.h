/* Which bases a target has no real use for, found before any matching. */
#ifndef SHIPDIFF_STUDIO_ENCODE_BASE_USE_H
#define SHIPDIFF_STUDIO_ENCODE_BASE_USE_H

#include "core/io/source.h"

/* The files of a base stream. */
typedef struct {
    Source *stream;
    const uint64_t *ends;
    size_t count;
} BaseFiles;

/*
 * `spare` marks the files that may go. It is cleared for each of them that has a fair amount of the
 * target, which no unmarked file has.
 */
MUST_CHECK bool base_use_find(BaseFiles bases, Source *target, bool *spare, Work *work,
                              Error *error);

/* The stream without the `dropped` files. It retains the stream. */
NEVER_NULL Source *base_without(BaseFiles bases, const bool *dropped);

#endif
