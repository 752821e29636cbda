/* Content hashes. */
#ifndef SHIPDIFF_CORE_IO_DIGEST_H
#define SHIPDIFF_CORE_IO_DIGEST_H

#include "core/io/source.h"
#include "core/os/hashes.h"

typedef enum {
    DIGEST_NONE,
    DIGEST_SHA256,
    DIGEST_MD5,  /* only where a format dictates it */
    DIGEST_SHORT /* the start of a SHA-256: it tells files apart, but proves nothing */
} DigestKind;

enum {
    DIGEST_BYTES = 32,
    DIGEST_MD5_BYTES = 16,
    DIGEST_SHORT_BYTES = 4
};

/* A zeroed Digest is "none". A shorter hash is followed by zeros. */
typedef struct {
    uint8_t kind; /* DigestKind */
    uint8_t bytes[DIGEST_BYTES];
} Digest;

typedef struct {
    char text[2 * DIGEST_BYTES + 1];
} DigestText;

int digest_order(const Digest *left, const Digest *right);
bool digest_equal(const Digest *left, const Digest *right);
/* Like digest_equal, but a short digest also matches a SHA-256 that begins with it. */
bool digest_matches(const Digest *left, const Digest *right);
/* Leaves all but a SHA-256 as it is. */
Digest digest_shorten(const Digest *digest);
size_t digest_size(DigestKind kind);
DigestText digest_hex(const Digest *digest);
/* Reads hex in either letter case. */
MUST_CHECK bool digest_parse(DigestKind kind, const char *hex, Digest *digest);

Digest digest_of_bytes(DigestKind kind, const void *bytes, size_t size);
MUST_CHECK bool digest_of_source(DigestKind kind, Source *source, Digest *digest, Work *work,
                                 Error *error);

/* Hashes and counts the bytes that pass through it on their way to `next`. */
typedef struct {
    DigestKind kind;
    OsHash hash;
    Sink next;
    uint64_t size;
} Hasher;

Sink hasher_start(Hasher *hasher, DigestKind kind, Sink next);
Digest hasher_finish(Hasher *hasher);

#endif
