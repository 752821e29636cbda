/* Whether a downloaded seal belongs to the numbers that came with it. */
#ifndef SHIPDIFF_STUDIO_BUNDLES_FETCH_SEAL_H
#define SHIPDIFF_STUDIO_BUNDLES_FETCH_SEAL_H

#include "studio/tree/ledger.h"

/* False also for a seal in which no numbers can be read, as in an encrypted one. */
bool seal_contradicts(Source *seal, const Ledger *numbers);

#endif
