/*
 * SHA-256 and MD5, by the fastest code to be had for each system that needs no set-up and no
 * memory: OpenSSL's block functions, or on Windows, for which OpenSSL is slow to build, Nettle.
 */
#ifndef SHIPDIFF_CORE_OS_HASHES_H
#define SHIPDIFF_CORE_OS_HASHES_H

#include <stddef.h>
#include <stdint.h>

typedef enum {
    OS_SHA256, /* 32 bytes */
    OS_MD5     /* 16 bytes */
} OsHashKind;

typedef struct {
    OsHashKind kind;
    uint64_t state[16]; /* the library's own struct */
} OsHash;

void os_hash_start(OsHash *hash, OsHashKind kind);
void os_hash_add(OsHash *hash, const void *bytes, size_t size);
void os_hash_finish(OsHash *hash, uint8_t *result);

#endif
