#include "core/io/sink.h"

bool sink_write(Sink sink, const void *bytes, size_t size, Error *error)
{
    return size == 0 || !sink.write || sink.write(sink.state, bytes, size, error);
}

Sink sink_to_nowhere(void)
{
    return (Sink){0};
}

static bool write_to_buffer(void *buffer, const void *bytes, size_t size, Error *error)
{
    (void)error;
    buffer_append(buffer, bytes, size);
    return true;
}

Sink sink_to_buffer(Buffer *buffer)
{
    return (Sink){write_to_buffer, buffer};
}
