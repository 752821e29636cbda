#include "core/patch/minisign_crypto.h"

#include <gcrypt.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "core/base/binary.h"
#include "core/base/memory.h"

#define CURVE "(curve Ed25519)(flags eddsa)"
#define MESSAGE "(data(flags eddsa)(hash-algo sha512)(value %b))"

enum {
    HALF_SIGNATURE = MINISIGN_SIGNATURE_BYTES / 2,
    PREHASH_BYTES = 64,
    /*
     * An S-expression keeps each length in 16 bits, and gcry_sexp_build does not check that: the
     * rest of a longer message would be read as the expression's own tokens, and not be verified.
     */
    MESSAGE_MOST_KIB = 63,
    SHORT_COORDINATE_BITS = 192,
};

static bool copy_half(gcry_sexp_t signature, const char *name, uint8_t *half)
{
    gcry_sexp_t part = gcry_sexp_find_token(signature, name, 0);
    size_t size = 0;
    const char *bytes = gcry_sexp_nth_data(part, 1, &size);
    if (size == HALF_SIGNATURE)
        memcpy(half, bytes, size);
    gcry_sexp_release(part);
    return size == HALF_SIGNATURE;
}

static bool ed25519_sign(const SecretKey *key, const Buffer *message, uint8_t *signature,
                         Error *error)
{
    gcry_sexp_t secret = NULL, data = NULL, result = NULL;
    const bool ok =
        gcry_sexp_build(&secret, NULL, "(private-key(ecc" CURVE "(d %b)))", MINISIGN_KEY_BYTES,
                        key->pair.seed) == 0 &&
        gcry_sexp_build(&data, NULL, MESSAGE, (int)message->size, message->bytes) == 0 &&
        gcry_pk_sign(&result, data, secret) == 0 && copy_half(result, "r", signature) &&
        copy_half(result, "s", signature + HALF_SIGNATURE);
    gcry_sexp_release(result);
    gcry_sexp_release(data);
    gcry_sexp_release(secret);
    return ok || error_set(error, "libgcrypt cannot make Ed25519 signatures here");
}

/*
 * libgcrypt 1.10 aborts on a point with a short coordinate, as in a key that was overwritten with
 * zeros. A y next to the modulus stands for such a point. One real key in 2^61 is refused.
 */
static bool is_usable_point(const uint8_t encoded[MINISIGN_KEY_BYTES])
{
    const uint64_t top_of_y = binary_load_le(encoded + SHORT_COORDINATE_BITS / 8, 8) & INT64_MAX;
    gcry_ctx_t curve = NULL;
    if (top_of_y == 0 || top_of_y == INT64_MAX || gcry_mpi_ec_new(&curve, NULL, "Ed25519") != 0)
        return false;
    gcry_mpi_t value = gcry_mpi_set_opaque_copy(NULL, encoded, 8 * MINISIGN_KEY_BYTES);
    gcry_mpi_t x = gcry_mpi_new(0);
    gcry_mpi_point_t point = gcry_mpi_point_new(0);
    if (gcry_mpi_ec_decode_point(point, value, curve) == 0)
        gcry_mpi_point_get(x, NULL, NULL, point);
    const bool usable = gcry_mpi_get_nbits(x) > SHORT_COORDINATE_BITS;
    gcry_mpi_point_release(point);
    gcry_mpi_release(x);
    gcry_mpi_release(value);
    gcry_ctx_release(curve);
    return usable;
}

/* RFC 8032 wants S below the group's order. libgcrypt would also take S plus that order. */
static bool is_reduced(const uint8_t s[HALF_SIGNATURE])
{
    static const uint64_t order[] = {0x5812631a5cf5d3ed, 0x14def9dea2f79cd6, 0, 0x1000000000000000};
    for (size_t i = COUNT_OF(order); i-- > 0;) {
        const uint64_t word = binary_load_le(s + 8 * i, 8);
        if (word != order[i])
            return word < order[i];
    }
    return false;
}

static bool ed25519_holds(const PublicKey *key, const Buffer *message, const uint8_t *signature)
{
    gcry_sexp_t public = NULL, data = NULL, claim = NULL;
    const bool holds =
        is_usable_point(key->point) && is_reduced(signature + HALF_SIGNATURE) &&
        gcry_sexp_build(&public, NULL, "(public-key(ecc" CURVE "(q %b)))", MINISIGN_KEY_BYTES,
                        key->point) == 0 &&
        gcry_sexp_build(&data, NULL, MESSAGE, (int)message->size, buffer_text(message)) == 0 &&
        gcry_sexp_build(&claim, NULL, "(sig-val(eddsa(r %b)(s %b)))", HALF_SIGNATURE, signature,
                        HALF_SIGNATURE, signature + HALF_SIGNATURE) == 0 &&
        gcry_pk_verify(claim, data, public) == 0;
    gcry_sexp_release(claim);
    gcry_sexp_release(data);
    gcry_sexp_release(public);
    return holds;
}

static bool has_right_checksum(const KeyPair *pair)
{
    uint8_t checksum[sizeof pair->checksum];
    const gcry_buffer_t parts[] = {{.data = "Ed", .len = 2},
                                   {.data = (void *)pair, .len = offsetof(KeyPair, checksum)}};
    return gcry_md_hash_buffers(GCRY_MD_BLAKE2B_256, 0, checksum, parts, COUNT_OF(parts)) == 0 &&
           memcmp(checksum, pair->checksum, sizeof checksum) == 0;
}

static bool decrypt(SecretKey *key, const char *password, Error *error)
{
    uint8_t stream[sizeof key->pair];
    const gcry_error_t failure =
        gcry_kdf_derive(password, strlen(password), GCRY_KDF_SCRYPT, (int)key->cost, key->salt,
                        sizeof key->salt, key->lanes, sizeof stream, stream);
    if (failure)
        return error_set(error, "cannot decrypt, which takes up to 1 GB of memory: %s",
                         gcry_strerror(failure));
    for (size_t i = 0; i < sizeof stream; i++)
        ((uint8_t *)&key->pair)[i] ^= stream[i];
    explicit_bzero(stream, sizeof stream);
    key->encrypted = false;
    return has_right_checksum(&key->pair) || error_set(error, "wrong password, or a damaged key");
}

/* A key without a password has no checksum, so only a trial shows that it is whole. */
static bool try_key(const SecretKey *key, Error *error)
{
    const PublicKey public = minisign_public_key(key);
    uint8_t signature[MINISIGN_SIGNATURE_BYTES];
    Buffer message = {0};
    buffer_append_text(&message, "trial");
    const bool ok = ed25519_sign(key, &message, signature, error) &&
                    (ed25519_holds(&public, &message, signature) ||
                     error_format(error, "damaged: its secret and public halves do not match"));
    buffer_free(&message);
    return ok;
}

bool minisign_unlock(SecretKey *key, const char *password, Error *error)
{
    return (!key->encrypted || decrypt(key, password, error)) && try_key(key, error);
}

PublicKey minisign_public_key(const SecretKey *key)
{
    PublicKey public;
    memcpy(public.id, key->pair.id, sizeof public.id);
    memcpy(public.point, key->pair.point, sizeof public.point);
    return public;
}

static bool write_to_hash(void *state, const void *bytes, size_t size, Error *error)
{
    (void)error;
    gcry_md_write(state, bytes, size);
    return true;
}

static bool append_prehash(Source *content, Buffer *message, Work *work, Error *error)
{
    gcry_md_hd_t hash = NULL;
    if (gcry_md_open(&hash, GCRY_MD_BLAKE2B_512, 0) != 0)
        return error_set(error, "libgcrypt cannot compute BLAKE2b here");
    const bool ok = source_copy(content, (Sink){write_to_hash, hash}, work, error);
    buffer_append(message, gcry_md_read(hash, 0), PREHASH_BYTES);
    gcry_md_close(hash);
    return ok;
}

/* A legacy signature is over the content itself, which libgcrypt takes only in one piece. */
static bool append_whole(Source *content, Buffer *message, Error *error)
{
    if (content->size > KIB(MESSAGE_MOST_KIB))
        return error_format(error,
                            "%s: larger than the limit of %d KB for a legacy signature; "
                            "sign it without -l",
                            content->name, MESSAGE_MOST_KIB);
    return source_append(content, 0, content->size, message, error);
}

static Buffer comment_message(const Signature *signature)
{
    Buffer message = {0};
    buffer_append(&message, signature->of_file, sizeof signature->of_file);
    buffer_append_text(&message, signature->comment);
    return message;
}

bool minisign_sign(const SecretKey *key, Source *content, const char *comment, Signature *signature,
                   Work *work, Error *error)
{
    *signature = (Signature){.prehashed = true};
    memcpy(signature->key_id, key->pair.id, sizeof signature->key_id);
    snprintf(signature->comment, sizeof signature->comment, "%s", comment);
    Buffer prehash = {0};
    bool ok = append_prehash(content, &prehash, work, error) &&
              ed25519_sign(key, &prehash, signature->of_file, error);
    Buffer commented = comment_message(signature);
    ok = ok && ed25519_sign(key, &commented, signature->of_comment, error);
    buffer_free(&commented);
    buffer_free(&prehash);
    return ok;
}

bool minisign_verify(const PublicKey *key, Source *content, const Signature *signature, Work *work,
                     Error *error)
{
    if (memcmp(key->id, signature->key_id, sizeof key->id) != 0)
        return error_format(error, "%s: signed with another key: %016" PRIX64 ", not %016" PRIX64,
                            content->name, binary_load_le(signature->key_id, sizeof key->id),
                            binary_load_le(key->id, sizeof key->id));
    Buffer message = {0}, commented = comment_message(signature);
    const bool ok =
        (ed25519_holds(key, &commented, signature->of_comment) ||
         error_format(error, "%s: its signature was changed, or is not this key's",
                      content->name)) &&
        (signature->prehashed ? append_prehash(content, &message, work, error)
                              : append_whole(content, &message, error)) &&
        (ed25519_holds(key, &message, signature->of_file) ||
         error_format(error, "%s: does not match its signature: it was changed after signing",
                      content->name));
    buffer_free(&commented);
    buffer_free(&message);
    return ok;
}
