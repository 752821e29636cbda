/* A sample of a file's content, by which similar files are found without reading them again. */
#ifndef SHIPDIFF_STUDIO_PAIR_SKETCH_H
#define SHIPDIFF_STUDIO_PAIR_SKETCH_H

#include "studio/plan/plan.h"

/* No more of a plain file is read. */
#define SKETCH_READ_BYTES MIB(4)

/*
 * A feature is the hash of a short run of bytes or, in a package, of a member's name or content.
 * The sketch has all the file's features up to `limit`, so two can be compared up to the lower.
 */
typedef struct {
    ARRAY(uint64_t) features; /* ascending */
    uint64_t limit;
} Sketch;

/* Keeps at most `most` features. What cannot be read has none, so it fails only if cancelled. */
MUST_CHECK bool sketch_make(const Plan *plan, EntryId entry, Side side, size_t most, Sketch *sketch,
                            Work *work, Error *error);

#endif
