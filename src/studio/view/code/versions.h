/* The version that a change of program brings. */
#ifndef SHIPDIFF_STUDIO_VIEW_CODE_VERSIONS_H
#define SHIPDIFF_STUDIO_VIEW_CODE_VERSIONS_H

#include "studio/view/code/changes.h"

/* Each appends "1.2 became 1.3", or nothing. */

/* From the fields that the format has for it. */
void versions_find_stated(const ProgramChanges *changes, Buffer *out);
/* From the pairs of strings that are equal but for a version: the one that most of them have. */
void versions_find_in_strings(const ProgramChanges *changes, Buffer *out);

#endif
