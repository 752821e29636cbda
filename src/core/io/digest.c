#include "core/io/digest.h"

#include <gcrypt.h>
#include <string.h>

#include "core/base/text.h"

static int algorithm_of(DigestKind kind)
{
    return kind == DIGEST_MD5 ? GCRY_MD_MD5 : GCRY_MD_SHA256;
}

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

bool digest_check_md5(Error *error)
{
    return gcry_md_test_algo(GCRY_MD_MD5) == 0 ||
           error_set(error, "this needs MD5, which libgcrypt withholds in FIPS mode; "
                            "use a machine that is not in that mode");
}

Digest digest_of_bytes(DigestKind kind, const void *bytes, size_t size)
{
    Digest digest = {.kind = (uint8_t)kind};
    gcry_md_hash_buffer(algorithm_of(kind), digest.bytes, bytes, size);
    memset(digest.bytes + digest_size(kind), 0, DIGEST_BYTES - digest_size(kind));
    return digest;
}

bool digest_of_source(DigestKind kind, Source *source, Digest *digest, Work *work, Error *error)
{
    if (kind == DIGEST_MD5 && !digest_check_md5(error))
        return false;
    Hasher hasher;
    const bool ok =
        source_copy(source, hasher_start(&hasher, kind, sink_to_nowhere()), work, error);
    *digest = hasher_finish(&hasher);
    return ok;
}

static bool write_hashed(void *state, const void *bytes, size_t size, Error *error)
{
    Hasher *hasher = state;
    gcry_md_write(hasher->handle, bytes, size);
    hasher->size += size;
    return sink_write(hasher->next, bytes, size, error);
}

Sink hasher_start(Hasher *hasher, DigestKind kind, Sink next)
{
    *hasher = (Hasher){.kind = kind, .next = next};
    if (gcry_md_open(&hasher->handle, algorithm_of(kind), 0) != 0)
        abort(); /* out of memory: see core/base/memory.h */
    return (Sink){write_hashed, hasher};
}

Digest hasher_finish(Hasher *hasher)
{
    Digest digest = {.kind = (uint8_t)hasher->kind};
    memcpy(digest.bytes, gcry_md_read(hasher->handle, 0), digest_size(hasher->kind));
    gcry_md_close(hasher->handle);
    hasher->handle = NULL;
    return digest;
}
