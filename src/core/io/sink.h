/* Where bytes go, in order. A Sink is passed by value, and borrows its state. */
#ifndef SHIPDIFF_CORE_IO_SINK_H
#define SHIPDIFF_CORE_IO_SINK_H

#include "core/base/buffer.h"
#include "core/base/error.h"

typedef struct {
    bool (*write)(void *state, const void *bytes, size_t size, Error *error);
    void *state;
} Sink;

MUST_CHECK bool sink_write(Sink sink, const void *bytes, size_t size, Error *error);

Sink sink_to_nowhere(void);
Sink sink_to_buffer(Buffer *buffer);

#endif
