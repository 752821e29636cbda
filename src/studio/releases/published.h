/* A feed as a list of versions. */
#ifndef SHIPDIFF_STUDIO_RELEASES_PUBLISHED_H
#define SHIPDIFF_STUDIO_RELEASES_PUBLISHED_H

#include "studio/releases/releases.h"

/*
 * Fills `releases`, whose path is a feed's. If all names are numbered alike they are in the order
 * of their numbers, as channels may take turns; else in the order in which they were published.
 */
MUST_CHECK bool published_list(Releases *releases, Error *error);

#endif
