#include "core/feed/object.h"

#include <inttypes.h>
#include <stdio.h>

bool object_is_set(const ObjectRef *object)
{
    return object->hash.kind != DIGEST_NONE;
}

bool object_equal(const ObjectRef *left, const ObjectRef *right)
{
    return left->size == right->size && digest_equal(&left->hash, &right->hash);
}

ObjectRef object_of_bytes(const void *bytes, size_t size)
{
    return (ObjectRef){digest_of_bytes(DIGEST_SHA256, bytes, size), size};
}

ObjectPath object_path(const ObjectRef *object)
{
    const DigestText hex = digest_hex(&object->hash);
    ObjectPath path;
    snprintf(path.text, sizeof path.text, FEED_OBJECTS "/%.2s/%s", hex.text, hex.text);
    return path;
}

static bool check_size(const ObjectRef *object, uint64_t size, const char *name, Error *error)
{
    return size == object->size ||
           error_format(error, "%s: is damaged: it has %" PRIu64 " bytes, not %" PRIu64, name, size,
                        object->size);
}

bool object_check(const ObjectRef *object, const void *bytes, size_t size, const char *name,
                  Error *error)
{
    if (!check_size(object, size, name, error))
        return false;
    const ObjectRef found = object_of_bytes(bytes, size);
    return object_equal(object, &found) ||
           error_format(error, "%s: is damaged: its name is not the hash of its content", name);
}

bool object_read(const char *feed, const ObjectRef *object, size_t limit, Buffer *out, Error *error)
{
    char *path = string_format("%s/%s", feed, object_path(object).text);
    const size_t start = out->size;
    Source *source = NULL;
    const bool ok = (object->size <= limit ||
                     error_format(error, "%s: larger than the limit of %zu bytes", path, limit)) &&
                    source_open(path, &source, error) &&
                    check_size(object, source->size, path, error) &&
                    source_append(source, 0, (size_t)object->size, out, error) &&
                    object_check(object, buffer_text(out) + start, out->size - start, path, error);
    source_release(source);
    memory_free(path);
    return ok;
}
