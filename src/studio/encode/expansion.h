/* Decides which spans of the old and the new files to open. */
#ifndef SHIPDIFF_STUDIO_ENCODE_EXPANSION_H
#define SHIPDIFF_STUDIO_ENCODE_EXPANSION_H

#include "core/expand/expand.h"

/* Starts zeroed. Neither stream is sequential, or keeps more than a few descriptors open. */
typedef struct {
    Source *base, *target;
    Buffer span_choices; /* from which a player makes `base` again: in format 2, a description */
} Expansion;

/* With `recompress` false, no compressor runs when the target is collapsed. */
MUST_CHECK bool expand_both(CompactFormat format, FileList bases, FileList targets, bool recompress,
                            Expansion *expansion, Work *work, Error *error);
void expansion_free(Expansion *expansion);

#endif
