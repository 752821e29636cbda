/*
 * A minifier hands out short names in order, so one new variable renames thousands. This finds the
 * lines that differ only in such names, and gives the old side the new side's spelling of them.
 *
 * A name counts as renamed only if its use before or after is renamed in the same way. So a line
 * that merely uses another variable still shows. Modules that moved are compared where they now
 * lie. The view says what it leaves out: this is a help for reading, and never a proof.
 */
#ifndef SHIPDIFF_STUDIO_VIEW_TEXT_RENAMING_H
#define SHIPDIFF_STUDIO_VIEW_TEXT_RENAMING_H

#include "studio/view/viewer.h"

enum {
    SHORT_NAME_MOST_BYTES = 3
};

/* Notes a short name that was just put at `column` of the line to come. It uses `extra`. */
void renaming_note(Rendering *rendering, size_t column, size_t size, bool is_declared);
/* A viewer's `relate` and `summarise`. */
MUST_CHECK bool renaming_relate(Rendering sides[SIDE_COUNT], Work *work, Error *error);
void renaming_summarise(const ViewDiff *diff, Buffer *out);

#endif
