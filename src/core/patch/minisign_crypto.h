/* The cryptography of minisign, through libgcrypt. */
#ifndef SHIPDIFF_CORE_PATCH_MINISIGN_CRYPTO_H
#define SHIPDIFF_CORE_PATCH_MINISIGN_CRYPTO_H

#include "core/io/source.h"
#include "core/patch/minisign.h"

/* Decrypts the key, if it is encrypted, and proves that it signs. `password` may else be NULL. */
MUST_CHECK bool minisign_unlock(SecretKey *key, const char *password, Error *error);
PublicKey minisign_public_key(const SecretKey *key);

/* With an unlocked key. `comment` is one line, shorter than MINISIGN_COMMENT_BYTES. */
MUST_CHECK bool minisign_sign(const SecretKey *key, Source *content, const char *comment,
                              Signature *signature, Work *work, Error *error);
/* Checks the content and the trusted comment. Either being wrong is an ERROR_FORMAT. */
MUST_CHECK bool minisign_verify(const PublicKey *key, Source *content, const Signature *signature,
                                Work *work, Error *error);

#endif
