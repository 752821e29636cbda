/* Compact patches that follow each other, applied as one update. */
#ifndef SHIPDIFF_PLAYER_UPDATE_CHAIN_H
#define SHIPDIFF_PLAYER_UPDATE_CHAIN_H

#include "core/feed/retired.h"
#include "player/install/input.h"

typedef ARRAY(Patch *) Chain;

/*
 * As update_run. The versions between lie only in scratch space. A base that is missing or wrong
 * gives ERROR_MISMATCH or ERROR_FORMAT, and too little room for those versions ERROR_FORMAT.
 */
MUST_CHECK bool chain_run(const Chain *chain, const Install *install, const ApplyOptions *options,
                          ApplyReport *report, Work *work, Error *error);

/*
 * Gives a zeroed script the actions that lead from the first patch's old version to the last one's
 * new. They borrow the patches' strings.
 */
void chain_join(const Chain *chain, const Install *install, Script *script);

/*
 * The paths where the chain may overwrite or remove a file of the player's: those that are `owned`
 * in some version, and those that it removes without knowing that its first version had them.
 */
void chain_list_risks(const Chain *chain, const Retired *owned, Notes *paths);

#endif
