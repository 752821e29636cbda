/* What two contents' bytes come to in a few lines: how many differ, and the first that do. */
#ifndef SHIPDIFF_STUDIO_INSPECT_BYTE_SKETCH_H
#define SHIPDIFF_STUDIO_INSPECT_BYTE_SKETCH_H

#include "studio/inspect/byte_diff.h"

enum {
    SKETCH_LINE_BYTES = 16
};

/* So many positions, of which some differ. */
typedef struct {
    uint64_t offset[SIDE_COUNT];
    char *text[SIDE_COUNT]; /* hex digits, then characters; NULL if the side has no byte here */
} SketchLine;

/* Starts zeroed. */
typedef struct {
    bool is_counted; /* else the contents are too large, and the counts are of their start */
    uint64_t changed, only[SIDE_COUNT], places;
    ARRAY(SketchLine) lines;
    bool has_more; /* the lines may not show all that differs */
} ByteSketch;

/* It is quick, whatever the sizes. */
MUST_CHECK bool byte_sketch_make(Source *const sides[SIDE_COUNT], ByteSketch *sketch, Work *work,
                                 Error *error);
void byte_sketch_free(ByteSketch *sketch);

/* Appends words such as "12 bytes changed, 4 inserted, in 2 places". */
void byte_sketch_summarise(const ByteSketch *sketch, Buffer *out);

#endif
