#include "core/io/digest.h"

#include <string.h>

#include "core/base/text.h"

size_t digest_size(DigestKind kind)
{
    static const uint8_t sizes[] = {[DIGEST_NONE] = 0,
                                    [DIGEST_SHA256] = DIGEST_BYTES,
                                    [DIGEST_MD5] = DIGEST_MD5_BYTES,
                                    [DIGEST_SHORT] = DIGEST_SHORT_BYTES};
    return sizes[kind];
}

int digest_order(const Digest *left, const Digest *right)
{
    return memcmp(left, right, sizeof *left);
}

bool digest_equal(const Digest *left, const Digest *right)
{
    return digest_order(left, right) == 0;
}

Digest digest_shorten(const Digest *digest)
{
    if (digest->kind != DIGEST_SHA256)
        return *digest;
    Digest start = {.kind = DIGEST_SHORT};
    memcpy(start.bytes, digest->bytes, DIGEST_SHORT_BYTES);
    return start;
}

bool digest_matches(const Digest *left, const Digest *right)
{
    if (left->kind == right->kind)
        return digest_equal(left, right);
    const Digest left_start = digest_shorten(left), right_start = digest_shorten(right);
    return digest_equal(&left_start, &right_start);
}

DigestText digest_hex(const Digest *digest)
{
    static const char digits[] = "0123456789abcdef";
    DigestText hex = {0};
    const size_t size = digest_size(digest->kind);
    for (size_t i = 0; i < size; i++) {
        hex.text[2 * i] = digits[digest->bytes[i] >> 4];
        hex.text[2 * i + 1] = digits[digest->bytes[i] & 15];
    }
    return hex;
}

bool digest_parse(DigestKind kind, const char *hex, Digest *digest)
{
    Digest parsed = {.kind = (uint8_t)kind};
    const size_t size = digest_size(kind);
    for (size_t i = 0; i < size; i++, hex += 2) {
        const int byte = text_hex_byte(hex);
        if (byte < 0)
            return false;
        parsed.bytes[i] = (uint8_t)byte;
    }
    if (*hex)
        return false;
    *digest = parsed;
    return true;
}

static void hasher_update(Hasher *hasher, const void *bytes, size_t size)
{
    if (size == 0)
        return; /* `bytes` may be NULL */
    os_hash_add(&hasher->hash, bytes, size);
    hasher->size += size;
}

Digest digest_of_bytes(DigestKind kind, const void *bytes, size_t size)
{
    Hasher hasher;
    hasher_start(&hasher, kind, sink_to_nowhere());
    hasher_update(&hasher, bytes, size);
    return hasher_finish(&hasher);
}

bool digest_of_source(DigestKind kind, Source *source, Digest *digest, Work *work, Error *error)
{
    Hasher hasher;
    const bool ok =
        source_copy(source, hasher_start(&hasher, kind, sink_to_nowhere()), work, error);
    *digest = hasher_finish(&hasher);
    return ok;
}

static bool write_hashed(void *state, const void *bytes, size_t size, Error *error)
{
    Hasher *hasher = state;
    hasher_update(hasher, bytes, size);
    return sink_write(hasher->next, bytes, size, error);
}

Sink hasher_start(Hasher *hasher, DigestKind kind, Sink next)
{
    *hasher = (Hasher){.kind = kind, .next = next};
    os_hash_start(&hasher->hash, kind == DIGEST_MD5 ? OS_MD5 : OS_SHA256);
    return (Sink){write_hashed, hasher};
}

Digest hasher_finish(Hasher *hasher)
{
    Digest digest = {.kind = (uint8_t)hasher->kind};
    os_hash_finish(&hasher->hash, digest.bytes);
    memset(digest.bytes + digest_size(hasher->kind), 0, DIGEST_BYTES - digest_size(hasher->kind));
    return digest;
}
