/* A bundler may lay the same modules out in another order, which would drown the edits in them. */
#ifndef SHIPDIFF_STUDIO_VIEW_TEXT_REORDERING_H
#define SHIPDIFF_STUDIO_VIEW_TEXT_REORDERING_H

#include "studio/inspect/text.h"

/*
 * Fills `order` with the numbers of the old lines, so that long runs that the new text has too are
 * in its order. Yields how many runs were out of order. A few are left as they are, and count as 0.
 */
uint32_t reordering_find(const Text *old, const Text *new, uint32_t *order);

#endif
