#include "studio/build/payloads.h"

#include <search.h>
#include <stdio.h>

#include "core/io/file.h"

typedef struct {
    Digest digest;
    const char *name;
} NamedPayload;

static int order_by_digest(const void *left, const void *right)
{
    return digest_order(&((const NamedPayload *)left)->digest,
                        &((const NamedPayload *)right)->digest);
}

const char *payloads_name(Payloads *payloads, const Digest *digest, bool *is_new)
{
    NamedPayload *candidate = memory_alloc(sizeof *candidate);
    candidate->digest = *digest;
    NamedPayload *const *found = tsearch(candidate, &payloads->by_digest, order_by_digest);
    if (!found)
        abort(); /* out of memory: see core/base/memory.h */
    *is_new = *found == candidate;
    if (!*is_new) {
        free(candidate);
        return (*found)->name;
    }
    char name[32];
    snprintf(name, sizeof name, "%zu.dat", payloads->count++);
    return candidate->name = arena_copy(payloads->strings, name);
}

bool payloads_write(Payloads *payloads, const char *name, Source *content, Work *work, Error *error)
{
    FileWriter writer;
    payloads->bytes += content->size;
    return file_create(&writer, payloads->folder, name, 0666, payloads->name, error) &&
           file_close(&writer, source_copy(content, file_sink(&writer), work, error), error);
}

bool payloads_add(Payloads *payloads, Source *content, const char **name, Digest *digest,
                  Work *work, Error *error)
{
    bool is_new = false;
    if (!digest_of_source(DIGEST_SHA256, content, digest, work, error))
        return false;
    *name = payloads_name(payloads, digest, &is_new);
    return !is_new || payloads_write(payloads, *name, content, work, error);
}

void payloads_free(Payloads *payloads)
{
    tdestroy(payloads->by_digest, free);
}
