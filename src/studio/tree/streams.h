/*
 * The decoded streams of a tree's last few wrapped packages. Keeping them spares decoding a package
 * again for each of its members; keeping only a few bounds descriptors and scratch space.
 */
#ifndef SHIPDIFF_STUDIO_TREE_STREAMS_H
#define SHIPDIFF_STUDIO_TREE_STREAMS_H

#include "core/io/source.h"

/* Opens the seekable stream that the members of the package `file` lie in. */
typedef bool Unwrap(Source *file, Source **stream, Error *error);

typedef struct Streams Streams;

NEVER_NULL Streams *streams_new(Unwrap *unwrap);
void streams_free(Streams *streams);

/* The stream of `file`, which is the content of `node`. Any number of threads may call it. */
MUST_CHECK bool streams_open(Streams *streams, uint32_t node, Source *file, Source **stream,
                             Error *error);

#endif
