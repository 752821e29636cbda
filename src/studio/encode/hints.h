/* What the builder knows of where the target came from. */
#ifndef SHIPDIFF_STUDIO_ENCODE_HINTS_H
#define SHIPDIFF_STUDIO_ENCODE_HINTS_H

#include "studio/encode/ranges.h"

/* A file of the target stream, and its earlier version in the base stream. Neither is empty. */
typedef struct {
    BaseRange target, base;
} DeltaHint;

/* In the target's order. */
typedef ARRAY(DeltaHint) DeltaHints;

#endif
