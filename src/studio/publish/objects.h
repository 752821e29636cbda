/* Adding objects to a feed. */
#ifndef SHIPDIFF_STUDIO_PUBLISH_OBJECTS_H
#define SHIPDIFF_STUDIO_PUBLISH_OBJECTS_H

#include "core/feed/object.h"
#include "core/io/file.h"

/*
 * The caller holds the lock of the feed in the folder `feed`. An object gets its name only when it
 * is whole, and is durable on return. Several threads may add at once.
 */
MUST_CHECK bool objects_add(const char *feed, FileProducer *produce, void *context,
                            ObjectRef *object, Error *error);
MUST_CHECK bool objects_add_bytes(const char *feed, const void *bytes, size_t size,
                                  ObjectRef *object, Error *error);
/* Moves in a file that lies on the feed's disk. */
MUST_CHECK bool objects_adopt(const char *feed, const char *path, ObjectRef *object, Work *work,
                              Error *error);

#endif
