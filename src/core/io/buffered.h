/* Reading and writing many small pieces without a system call for each. */
#ifndef SHIPDIFF_CORE_IO_BUFFERED_H
#define SHIPDIFF_CORE_IO_BUFFERED_H

#include "core/io/source.h"

/* The same bytes, read ahead. Retains `source`. Only one thread may read the result. */
NEVER_NULL Source *window_open(Source *source);
/* The same, for reads that lie far apart: it reads only `bytes` at a time. */
NEVER_NULL Source *window_open_of(Source *source, size_t bytes);

/* Gathers small writes for `next`. Set `next` and leave the rest zeroed. */
typedef struct {
    Sink next;
    uint64_t size; /* of all that it was given */
    Buffer pending;
} Gatherer;

Sink gatherer_sink(Gatherer *gatherer);
/* Passes on what is left if `ok`, and releases the gatherer. Returns `ok` unless that fails. */
MUST_CHECK bool gatherer_finish(Gatherer *gatherer, bool ok, Error *error);

#endif
