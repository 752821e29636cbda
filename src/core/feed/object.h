/* A feed's objects: the files that are named by their content. shipdiff-feed(5) specifies them. */
#ifndef SHIPDIFF_CORE_FEED_OBJECT_H
#define SHIPDIFF_CORE_FEED_OBJECT_H

#include "core/base/array.h"
#include "core/io/digest.h"

#define FEED_OBJECTS "objects"

/* A zeroed one refers to nothing. */
typedef struct {
    Digest hash; /* a SHA-256 */
    uint64_t size;
} ObjectRef;

typedef ARRAY(ObjectRef) ObjectRefs;

typedef struct {
    char text[sizeof FEED_OBJECTS "/XX/" + sizeof(DigestText)];
} ObjectPath;

bool object_is_set(const ObjectRef *object);
bool object_equal(const ObjectRef *left, const ObjectRef *right);
ObjectRef object_of_bytes(const void *bytes, size_t size);
/* Relative to the feed: "objects/XX/SHA256". */
ObjectPath object_path(const ObjectRef *object);

/* Other bytes than the object's are an ERROR_FORMAT, which calls them `name`. */
MUST_CHECK bool object_check(const ObjectRef *object, const void *bytes, size_t size,
                             const char *name, Error *error);

/* Appends an object of the feed in the folder `feed`, checked. Refuses one over `limit` bytes. */
MUST_CHECK bool object_read(const char *feed, const ObjectRef *object, size_t limit, Buffer *out,
                            Error *error);

#endif
