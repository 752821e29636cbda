/* A patch, in either form, as the input of an update. */
#ifndef SHIPDIFF_PLAYER_INSTALL_PATCH_INPUT_H
#define SHIPDIFF_PLAYER_INSTALL_PATCH_INPUT_H

#include "player/install/input.h"

/* As update_run. */
MUST_CHECK bool patch_input_run(const Patch *patch, const Install *install,
                                const ApplyOptions *options, ApplyReport *report, Work *work,
                                Error *error);

#endif
