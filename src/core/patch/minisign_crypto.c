#include "core/patch/minisign_crypto.h"

#include <inttypes.h>
#include <sodium.h>
#include <string.h>

#include "core/base/binary.h"
#include "core/base/memory.h"

enum {
    PREHASH_BYTES = 64,
    /* A legacy signature is over the content itself, which must then be in memory in one piece. */
    LEGACY_MOST_MIB = 64,
};

static bool write_to_hash(void *state, const void *bytes, size_t size, Error *error)
{
    (void)error;
    crypto_generichash_blake2b_update(state, bytes, size);
    return true;
}

bool minisign_file_message(Source *content, SignedMessage *message, Work *work, Error *error)
{
    crypto_generichash_blake2b_state hash;
    crypto_generichash_blake2b_init(&hash, NULL, 0, PREHASH_BYTES);
    if (!source_copy(content, (Sink){write_to_hash, &hash}, work, error))
        return false;
    message->size = PREHASH_BYTES;
    crypto_generichash_blake2b_final(&hash, message->bytes, message->size);
    return true;
}

void minisign_comment_message(const Signature *signature, SignedMessage *message)
{
    const size_t length = strlen(signature->comment);
    memcpy(message->bytes, signature->of_file, sizeof signature->of_file);
    memcpy(message->bytes + sizeof signature->of_file, signature->comment, length);
    message->size = sizeof signature->of_file + length;
}

static bool holds(const PublicKey *key, const uint8_t *signature, const void *bytes, size_t size)
{
    return crypto_sign_ed25519_verify_detached(signature, bytes, size, key->point) == 0;
}

static bool refuse_content(const Source *content, Error *error)
{
    return error_format(error, "%s: does not match its signature: it was changed after signing",
                        content->name);
}

static bool verify_prehashed(const PublicKey *key, Source *content, const Signature *signature,
                             Work *work, Error *error)
{
    SignedMessage message;
    return minisign_file_message(content, &message, work, error) &&
           (holds(key, signature->of_file, message.bytes, message.size) ||
            refuse_content(content, error));
}

static bool verify_legacy(const PublicKey *key, Source *content, const Signature *signature,
                          Error *error)
{
    if (content->size > MIB(LEGACY_MOST_MIB))
        return error_format(error,
                            "%s: larger than the limit of %d MB for a legacy signature; "
                            "sign it without -l",
                            content->name, LEGACY_MOST_MIB);
    Buffer whole = {0};
    const bool ok = source_append(content, 0, content->size, &whole, error) &&
                    (holds(key, signature->of_file, buffer_text(&whole), whole.size) ||
                     refuse_content(content, error));
    buffer_free(&whole);
    return ok;
}

bool minisign_verify(const PublicKey *key, Source *content, const Signature *signature, Work *work,
                     Error *error)
{
    if (memcmp(key->id, signature->key_id, sizeof key->id) != 0)
        return error_format(error, "%s: signed with another key: %016" PRIX64 ", not %016" PRIX64,
                            content->name, binary_load_le(signature->key_id, sizeof key->id),
                            binary_load_le(key->id, sizeof key->id));
    SignedMessage commented;
    minisign_comment_message(signature, &commented);
    if (!holds(key, signature->of_comment, commented.bytes, commented.size))
        return error_format(error, "%s: its signature was changed, or is not this key's",
                            content->name);
    return signature->prehashed ? verify_prehashed(key, content, signature, work, error)
                                : verify_legacy(key, content, signature, error);
}
