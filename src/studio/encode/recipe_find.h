/* Finds and writes a Layout's recipe. */
#ifndef SHIPDIFF_STUDIO_ENCODE_RECIPE_FIND_H
#define SHIPDIFF_STUDIO_ENCODE_RECIPE_FIND_H

#include "core/package/recipe.h"
#include "studio/encode/layout_edits.h"

/* Fills in a step for each member of `target`. The result does not depend on the threads. */
MUST_CHECK bool recipe_find(const Package *old, const Package *target, const MemberEdits *edits,
                            bool recompress, Step *steps, Work *work, Error *error);
void recipe_write(const Step *steps, size_t count, Buffer *out);

#endif
