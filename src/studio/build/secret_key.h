/* minisign's secret keys: reading one, decrypting it and signing with it. */
#ifndef SHIPDIFF_STUDIO_BUILD_SECRET_KEY_H
#define SHIPDIFF_STUDIO_BUILD_SECRET_KEY_H

#include "core/patch/minisign_crypto.h"

/* The part of a secret key file that a password encrypts, laid out as it is there. */
typedef struct {
    uint8_t id[MINISIGN_ID_BYTES];
    uint8_t seed[MINISIGN_KEY_BYTES];
    uint8_t point[MINISIGN_KEY_BYTES];
    uint8_t checksum[32];
} KeyPair;

typedef struct {
    bool encrypted;
    uint8_t salt[32];
    uint32_t cost, lanes; /* scrypt's N and p, if encrypted; its r is always 8 */
    KeyPair pair;
} SecretKey;

/* A failure is an ERROR_FORMAT that does not name the file. */
MUST_CHECK bool secret_key_parse(const uint8_t *bytes, size_t size, SecretKey *key, Error *error);
/* Decrypts the key, if it is encrypted, and proves that it is whole. `password` may else be NULL.
 */
MUST_CHECK bool secret_key_unlock(SecretKey *key, const char *password, Error *error);
PublicKey secret_key_public_half(const SecretKey *key);

/* With an unlocked key. `comment` is one line, shorter than MINISIGN_COMMENT_BYTES. */
MUST_CHECK bool secret_key_sign(const SecretKey *key, Source *content, const char *comment,
                                Signature *signature, Work *work, Error *error);

#endif
