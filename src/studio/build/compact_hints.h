/* Tells the matcher which old file each output of a delta most likely came from. */
#ifndef SHIPDIFF_STUDIO_BUILD_COMPACT_HINTS_H
#define SHIPDIFF_STUDIO_BUILD_COMPACT_HINTS_H

#include "studio/build/compact_form.h"
#include "studio/encode/expansion.h"
#include "studio/encode/hints.h"

/*
 * That is the old file at its path, or else its pair. `bases` and `outputs` are the first files of
 * the expansion's two streams.
 */
MUST_CHECK bool compact_hints_find(const PatchBuilder *builder, const Expansion *expansion,
                                   const ActionIds *bases, const ActionIds *outputs,
                                   DeltaHints *hints, Work *work, Error *error);

#endif
