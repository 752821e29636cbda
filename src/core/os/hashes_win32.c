#include "core/os/hashes.h"

#include <nettle/md5.h>
#include <nettle/sha2.h>

_Static_assert(sizeof(struct sha256_ctx) <= sizeof((OsHash){0}.state) &&
                   sizeof(struct md5_ctx) <= sizeof((OsHash){0}.state),
               "the state has room");

void os_hash_start(OsHash *hash, OsHashKind kind)
{
    hash->kind = kind;
    if (kind == OS_MD5)
        md5_init((void *)hash->state);
    else
        sha256_init((void *)hash->state);
}

void os_hash_add(OsHash *hash, const void *bytes, size_t size)
{
    if (hash->kind == OS_MD5)
        md5_update((void *)hash->state, size, bytes);
    else
        sha256_update((void *)hash->state, size, bytes);
}

void os_hash_finish(OsHash *hash, uint8_t *result)
{
    if (hash->kind == OS_MD5)
        md5_digest((void *)hash->state, MD5_DIGEST_SIZE, result);
    else
        sha256_digest((void *)hash->state, SHA256_DIGEST_SIZE, result);
}
