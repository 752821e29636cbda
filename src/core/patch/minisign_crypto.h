/*
 * What minisign's signatures are made over, and checking them. Only those parts of libsodium are
 * used that work without sodium_init, which would change the state of a library's host.
 */
#ifndef SHIPDIFF_CORE_PATCH_MINISIGN_CRYPTO_H
#define SHIPDIFF_CORE_PATCH_MINISIGN_CRYPTO_H

#include "core/io/source.h"
#include "core/patch/minisign.h"

/* The bytes that one Ed25519 signature covers. */
typedef struct {
    uint8_t bytes[MINISIGN_SIGNATURE_BYTES + MINISIGN_COMMENT_BYTES];
    size_t size;
} SignedMessage;

/* For a prehashed signature's `of_file`. */
MUST_CHECK bool minisign_file_message(Source *content, SignedMessage *message, Work *work,
                                      Error *error);
/* For `of_comment`. */
void minisign_comment_message(const Signature *signature, SignedMessage *message);

/* Checks the content and the trusted comment. Either being wrong is an ERROR_FORMAT. */
MUST_CHECK bool minisign_verify(const PublicKey *key, Source *content, const Signature *signature,
                                Work *work, Error *error);

#endif
