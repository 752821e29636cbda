#include "core/os/hashes.h"

/* The newer interface sets up the whole library, for the host too, and allocates. */
#define OPENSSL_API_COMPAT 10101
#include <openssl/md5.h>
#include <openssl/sha.h>

_Static_assert(sizeof(SHA256_CTX) <= sizeof((OsHash){0}.state) &&
                   sizeof(MD5_CTX) <= sizeof((OsHash){0}.state),
               "the state has room");

void os_hash_start(OsHash *hash, OsHashKind kind)
{
    hash->kind = kind;
    if (kind == OS_MD5)
        MD5_Init((void *)hash->state);
    else
        SHA256_Init((void *)hash->state);
}

void os_hash_add(OsHash *hash, const void *bytes, size_t size)
{
    if (hash->kind == OS_MD5)
        MD5_Update((void *)hash->state, bytes, size);
    else
        SHA256_Update((void *)hash->state, bytes, size);
}

void os_hash_finish(OsHash *hash, uint8_t *result)
{
    if (hash->kind == OS_MD5)
        MD5_Final(result, (void *)hash->state);
    else
        SHA256_Final(result, (void *)hash->state);
}
