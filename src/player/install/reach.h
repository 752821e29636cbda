/* Whether this process will be able to make a journal's renames, found without making any. */
#ifndef SHIPDIFF_PLAYER_INSTALL_REACH_H
#define SHIPDIFF_PLAYER_INSTALL_REACH_H

#include "player/install/journal.h"

/* Each fails at the first folder or file that would stop the renames, and names the cause. */
MUST_CHECK bool reach_check_forward(const Install *install, const Journal *journal, Error *error);
MUST_CHECK bool reach_check_back(const Install *install, const Journal *journal, Error *error);

#endif
