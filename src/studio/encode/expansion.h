/* Decides which spans of the old and the new files to open. */
#ifndef SHIPDIFF_STUDIO_ENCODE_EXPANSION_H
#define SHIPDIFF_STUDIO_ENCODE_EXPANSION_H

#include "core/expand/expand.h"

/* Starts zeroed, but for `spare`. Neither stream is sequential, or keeps more than a few
 * descriptors open. */
typedef struct {
    Source *base, *target;
    Buffer span_choices; /* from which a player makes `base` again: in format 2, a description */
    /*
     * By base, or NULL; borrowed, and for format 2 only. The caller marks those that may be left
     * out. Those that stay marked are of no use, and are in neither `base` nor `span_choices`.
     */
    bool *spare;
    uint64_t *base_ends, *target_ends; /* by file, in the streams; one that is left out is empty */
} Expansion;

/* With `recompress` false, no compressor runs when the target is collapsed. */
MUST_CHECK bool expand_both(CompactFormat format, FileList bases, FileList targets, bool recompress,
                            Expansion *expansion, Work *work, Error *error);
void expansion_free(Expansion *expansion);

#endif
