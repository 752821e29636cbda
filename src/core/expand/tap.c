#include "core/expand/tap.h"

#include "core/base/memory.h"

typedef struct {
    Source *source;
    Sink sink;
    uint64_t next;
} Tap;

static bool read_tapped(Source *source, uint64_t offset, void *bytes, size_t size, Error *error)
{
    Tap *tap = source->state;
    if (offset != tap->next)
        return error_set(error, "%s: read out of order", source->name);
    tap->next += size;
    return source_read(tap->source, offset, bytes, size, error) &&
           sink_write(tap->sink, bytes, size, error);
}

Source *tap_open(Source *source, Sink sink)
{
    static const SourceType type = {read_tapped, free};
    Tap *tap = memory_alloc(sizeof *tap);
    *tap = (Tap){.source = source, .sink = sink};
    Source *tapped = source_new(&type, tap, source->size, source->name);
    tapped->sequential = true;
    return tapped;
}
