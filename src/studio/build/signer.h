/* Signing a patch. shipdiff-script(5) specifies the signature. */
#ifndef SHIPDIFF_STUDIO_BUILD_SIGNER_H
#define SHIPDIFF_STUDIO_BUILD_SIGNER_H

#include "core/patch/signature.h"
#include "studio/build/secret_key.h"

typedef struct {
    const char *path; /* borrowed */
    SecretKey key;
} Signer;

/* If the key that it reads is `encrypted`, the caller must get a password for signer_unlock. */
MUST_CHECK bool signer_load(const char *path, Signer *signer, Error *error);
/* Must come before signing, once. A key that has no password ignores `password`. */
MUST_CHECK bool signer_unlock(Signer *signer, const char *password, Error *error);
void signer_wipe(Signer *signer);

/* Appends the signature file for `content`. */
MUST_CHECK bool signature_make(const Signer *signer, Source *content, const char *old_version,
                               const char *new_version, Buffer *out, Work *work, Error *error);

#endif
