/* What native and managed Windows programs share. Failures are left in the span's image. */
#ifndef SHIPDIFF_STUDIO_VIEW_CODE_PE_FACTS_H
#define SHIPDIFF_STUDIO_VIEW_CODE_PE_FACTS_H

#include "core/base/notes.h"
#include "studio/formats/pe.h"
#include "studio/view/code/stamps.h"

/* A StampFinder. One for a format built on PE calls it, and adds its own. */
void pe_find_stamps(Span file, Stamps *stamps);
/* Adds a line such as "FileVersion: 1.2.0" for each field of the version resource. */
void pe_read_version(const Pe *pe, Notes *lines);

#endif
