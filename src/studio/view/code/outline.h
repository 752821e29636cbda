/* One line about a program, or about how two differ. */
#ifndef SHIPDIFF_STUDIO_VIEW_CODE_OUTLINE_H
#define SHIPDIFF_STUDIO_VIEW_CODE_OUTLINE_H

#include "studio/view/code/changes.h"

/* `out` starts empty. */

void outline_program(const Program *program, Buffer *out);
/* Appends nothing if they do not differ. */
void outline_changes(const ProgramChanges *changes, Buffer *out);

#endif
