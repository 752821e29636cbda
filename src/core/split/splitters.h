/*
 * The kinds of container in format 1. `apply` splits its bases again, so what each takes is frozen.
 * The builder of format 2 borrows those that the table of package formats lacks.
 */
#ifndef SHIPDIFF_CORE_SPLIT_SPLITTERS_H
#define SHIPDIFF_CORE_SPLIT_SPLITTERS_H

#include "core/expand/split.h"
#include "core/package/reading.h"

#define PNG_SIGNATURE "\x89PNG\r\n\x1a\n"
#define GZIP_SIGNATURE "\x1f\x8b\x08"

Splitter png_split, gzip_split, unity_split, package_split;

/* As unity_split, of a file that is known to be a bundle, and by any reading. */
MUST_CHECK bool unity_split_by(const PackageReading *reading, Source *file, Split *split,
                               Error *error);

/* Tries each kind. Leaves `split` without spans for a file that is to stay plain. */
MUST_CHECK bool split_any(Source *file, unsigned depth, Split *split, Work *work, Error *error);

#endif
