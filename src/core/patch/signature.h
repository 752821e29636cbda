/* Signing a patch, and checking that it is signed. shipdiff-script(5) specifies the signature. */
#ifndef SHIPDIFF_CORE_PATCH_SIGNATURE_H
#define SHIPDIFF_CORE_PATCH_SIGNATURE_H

#include "core/patch/minisign_crypto.h"

/* What a signature's name adds to that of the file that it signs. */
#define SIGNATURE_SUFFIX ".minisig"

typedef struct {
    const char *path; /* borrowed */
    SecretKey key;
} Signer;

/* If the key that it reads is `encrypted`, the caller must get a password for signer_unlock. */
MUST_CHECK bool signer_load(const char *path, Signer *signer, Error *error);
/* Must come before signing, once. A key that has no password ignores `password`. */
MUST_CHECK bool signer_unlock(Signer *signer, const char *password, Error *error);
void signer_wipe(Signer *signer);

MUST_CHECK bool public_key_load(const char *path, PublicKey *key, Error *error);

/* Appends the signature file for `content`. */
MUST_CHECK bool signature_make(const Signer *signer, Source *content, const char *old_version,
                               const char *new_version, Buffer *out, Work *work, Error *error);
/*
 * A file can change after this returns: the caller must go on with a `content` that cannot, or
 * check what it reads later against hashes that were read from one.
 */
MUST_CHECK bool signature_check(const PublicKey *key, Source *content, Source *signature_file,
                                Work *work, Error *error);

#endif
