#include "core/io/buffered.h"

#include <string.h>

#include "core/base/arithmetic.h"
#include "core/base/memory.h"

#define WINDOW_BYTES KIB(32)
#define GATHERED_BYTES KIB(64)

typedef struct {
    Source *source;
    uint64_t start, end;
    size_t capacity;
    uint8_t bytes[];
} Window;

static bool read_window(Source *source, uint64_t offset, void *bytes, size_t size, Error *error)
{
    Window *window = source->state;
    if (size > window->capacity / 2)
        return source_read(window->source, offset, bytes, size, error);
    if (offset < window->start || offset + size > window->end) {
        const size_t step = MIN(source->size - offset, window->capacity);
        window->start = window->end = offset;
        if (!source_read(window->source, offset, window->bytes, step, error))
            return false;
        window->end += step;
    }
    memcpy(bytes, window->bytes + (offset - window->start), size);
    return true;
}

static void free_window(void *state)
{
    Window *window = state;
    source_release(window->source);
    memory_free(window);
}

Source *window_open_of(Source *source, size_t bytes)
{
    static const SourceType type = {read_window, free_window};
    Window *window = memory_alloc(sizeof *window + bytes);
    window->capacity = bytes;
    window->source = source_retain(source);
    window->start = window->end = 0;
    Source *windowed = source_new(&type, window, source->size, source->name);
    windowed->sequential = true;
    return windowed;
}

Source *window_open(Source *source)
{
    return window_open_of(source, WINDOW_BYTES);
}

static bool pass_on(Gatherer *gatherer, Error *error)
{
    Buffer *pending = &gatherer->pending;
    const bool ok =
        pending->size == 0 || sink_write(gatherer->next, pending->bytes, pending->size, error);
    buffer_truncate(pending, 0);
    return ok;
}

static bool write_gathered(void *state, const void *bytes, size_t size, Error *error)
{
    Gatherer *gatherer = state;
    gatherer->size += size;
    if (gatherer->pending.size + size >= GATHERED_BYTES && !pass_on(gatherer, error))
        return false;
    if (size >= GATHERED_BYTES)
        return sink_write(gatherer->next, bytes, size, error);
    buffer_append(&gatherer->pending, bytes, size);
    return true;
}

Sink gatherer_sink(Gatherer *gatherer)
{
    return (Sink){write_gathered, gatherer};
}

bool gatherer_finish(Gatherer *gatherer, bool ok, Error *error)
{
    ok = ok && pass_on(gatherer, error);
    buffer_free(&gatherer->pending);
    return ok;
}
