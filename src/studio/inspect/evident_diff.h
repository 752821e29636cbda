/* The usual edit needs no search, and starting GNU diff for each of many small files takes long. */
#ifndef SHIPDIFF_STUDIO_INSPECT_EVIDENT_DIFF_H
#define SHIPDIFF_STUDIO_INSPECT_EVIDENT_DIFF_H

#include "studio/inspect/gnu_diff.h"
#include "studio/inspect/text.h"

/*
 * Fills the empty `hunks` if the texts are equal without the lines that only one of them has.
 * Otherwise it leaves them empty, and returns false.
 */
MUST_CHECK bool evident_diff_find(const Text *const texts[SIDE_COUNT], Hunks *hunks);

#endif
