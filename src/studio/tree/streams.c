#include "studio/tree/streams.h"

#include <pthread.h>

#include "core/base/memory.h"

enum {
    KEPT_STREAMS = 4
};

typedef struct {
    uint32_t node;
    Source *stream; /* NULL in an unused place */
} KeptStream;

struct Streams {
    Unwrap *unwrap;
    pthread_mutex_t lock;
    KeptStream kept[KEPT_STREAMS];
    size_t oldest;
};

Streams *streams_new(Unwrap *unwrap)
{
    Streams *streams = memory_zeroed(1, sizeof *streams);
    streams->unwrap = unwrap;
    pthread_mutex_init(&streams->lock, NULL);
    return streams;
}

void streams_free(Streams *streams)
{
    if (!streams)
        return;
    for (size_t i = 0; i < KEPT_STREAMS; i++)
        source_release(streams->kept[i].stream);
    pthread_mutex_destroy(&streams->lock);
    free(streams);
}

static Source *find_or_unwrap(Streams *streams, uint32_t node, Source *file, Error *error)
{
    for (size_t i = 0; i < KEPT_STREAMS; i++)
        if (streams->kept[i].stream && streams->kept[i].node == node)
            return streams->kept[i].stream;
    Source *stream = NULL;
    if (!streams->unwrap(file, &stream, error))
        return NULL;
    source_release(streams->kept[streams->oldest].stream);
    streams->kept[streams->oldest] = (KeptStream){node, stream};
    streams->oldest = (streams->oldest + 1) % KEPT_STREAMS;
    return stream;
}

bool streams_open(Streams *streams, uint32_t node, Source *file, Source **stream, Error *error)
{
    pthread_mutex_lock(&streams->lock);
    Source *found = find_or_unwrap(streams, node, file, error);
    if (found)
        *stream = source_retain(found);
    pthread_mutex_unlock(&streams->lock);
    return found != NULL;
}
