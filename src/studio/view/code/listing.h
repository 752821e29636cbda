/* A program's items as lines. */
#ifndef SHIPDIFF_STUDIO_VIEW_CODE_LISTING_H
#define SHIPDIFF_STUDIO_VIEW_CODE_LISTING_H

#include "studio/view/code/changes.h"

/* For a file that is added or deleted. Long lists are only counted. */
void listing_write_alone(const Program *program, Rendering *rendering);
void listing_write_compared(const ProgramChanges *changes, Side side, Rendering *rendering);

/* In the singular: "function". */
const char *item_kind_noun(ItemKind kind);

#endif
