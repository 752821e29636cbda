/* Getting the key of --sign ready, which may mean asking for its password. */
#ifndef SHIPDIFF_CLI_SIGNING_H
#define SHIPDIFF_CLI_SIGNING_H

#include "cli/options.h"

/*
 * With --sign, unlocks the key into `signer` and points `options` to it; without, does nothing.
 * Call it before anything else uses the terminal. Whatever it returns, signer_wipe must follow.
 */
MUST_CHECK bool signing_prepare(const Request *request, Signer *signer, BuildOptions *options,
                                Error *error);

#endif
