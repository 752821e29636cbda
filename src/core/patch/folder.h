/* The folder form of a patch: a script, and payloads. shipdiff-script(5) specifies it. */
#ifndef SHIPDIFF_CORE_PATCH_FOLDER_H
#define SHIPDIFF_CORE_PATCH_FOLDER_H

#include "core/patch/patch.h"

/* patch_open and patch_decode for this form. */
MUST_CHECK bool folder_open(const char *path, const PublicKey *key, Patch *patch, Work *work,
                            Error *error);
MUST_CHECK bool folder_decode(const Patch *patch, const Decoding *decoding, Work *work,
                              Error *error);

/* Gives each action that has a payload its `new_size`. If `is_signed`, it checks every hash too. */
MUST_CHECK bool folder_find_payloads(Patch *patch, bool is_signed, Work *work, Error *error);
/* Opens an action's From or Layout, after checking its hash. */
MUST_CHECK bool folder_open_payload(const Patch *patch, const Action *action, Source **payload,
                                    Work *work, Error *error);
/* Checks every payload's hash, and adds their sizes to `*bytes`, a shared one's once. */
MUST_CHECK bool folder_check_payloads(const Patch *patch, uint64_t *bytes, Work *work,
                                      Error *error);

#endif
