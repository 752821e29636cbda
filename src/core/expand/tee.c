#include "core/expand/tee.h"

#include "core/base/memory.h"

typedef struct {
    Source *source;
    Sink sink;
    uint64_t next;
} Tee;

static bool read_and_copy(Source *source, uint64_t offset, void *bytes, size_t size, Error *error)
{
    Tee *tee = source->state;
    if (offset != tee->next)
        return error_set(error, "%s: read out of order", source->name);
    tee->next += size;
    return source_read(tee->source, offset, bytes, size, error) &&
           sink_write(tee->sink, bytes, size, error);
}

Source *tee_open(Source *source, Sink sink)
{
    static const SourceType type = {read_and_copy, memory_free};
    Tee *tee = memory_alloc(sizeof *tee);
    *tee = (Tee){.source = source, .sink = sink};
    Source *copied = source_new(&type, tee, source->size, source->name);
    copied->sequential = true;
    return copied;
}
