/* Checking that a patch is signed. shipdiff-script(5) specifies the signature. */
#ifndef SHIPDIFF_CORE_PATCH_SIGNATURE_H
#define SHIPDIFF_CORE_PATCH_SIGNATURE_H

#include "core/patch/minisign_crypto.h"

/* What a signature's name adds to that of the file that it signs. */
#define SIGNATURE_SUFFIX ".minisig"
/* How the trusted comment of our own signatures starts. */
#define SIGNATURE_OWN_COMMENT "shipdiff patch\t"

/* Wipes and frees a key file's text. Even where a public key is asked for, it may be a secret. */
void key_text_free(Buffer *text);
MUST_CHECK bool public_key_load(const char *path, PublicKey *key, Error *error);

/*
 * A file can change after this returns: the caller must go on with a `content` that cannot, or
 * check what it reads later against hashes that were read from one.
 */
MUST_CHECK bool signature_check(const PublicKey *key, Source *content, Source *signature_file,
                                Work *work, Error *error);

#endif
