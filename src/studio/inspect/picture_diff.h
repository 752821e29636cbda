/* Two pictures, laid over each other from the top left corner and compared pixel by pixel. */
#ifndef SHIPDIFF_STUDIO_INSPECT_PICTURE_DIFF_H
#define SHIPDIFF_STUDIO_INSPECT_PICTURE_DIFF_H

#include "studio/inspect/picture.h"
#include "studio/plan/plan.h"

typedef struct {
    uint32_t width, height;
} Extent;

/* What a block of pixels comes to. Colours are multiplied by their alpha. */
typedef struct {
    Pixel average[SIDE_COUNT];
    bool changed; /* in any pixel, so that one alone stays visible */
} Sample;

/* Starts zeroed. It keeps only a reduced copy, which is quick to draw at any size. */
typedef struct {
    Extent sides[SIDE_COUNT]; /* zero for a side that has none */
    Extent frame;             /* holds both */
    /* Pixels that only one side has count. Those that are wholly transparent in both do not. */
    uint64_t changed, total;
    bool first_frame; /* later frames, if there are any, were not compared */
    bool rounded;     /* nor were the lower 8 bits of 16 */
    /* What differs although no pixel counts as changed. */
    bool hidden_colours_differ, fine_bits_differ;
    char caption[PICTURE_CAPTION_BYTES]; /* not empty if they are charts: see Picture */
    Extent reduced;
    Sample *samples;
} PictureDiff;

/* One side may be zeroed. */
MUST_CHECK bool picture_diff_compare(const Picture *old, const Picture *new, PictureDiff *diff,
                                     Work *work, Error *error);
/* The pixel at `x` and `y` of the frame, scaled up or down to `size`. */
Sample picture_diff_sample(const PictureDiff *diff, Extent size, uint32_t x, uint32_t y);
/* Appends what a count of changed pixels leaves out, such as " in the first frame". */
void picture_diff_qualify(const PictureDiff *diff, Buffer *out);
void picture_diff_free(PictureDiff *diff);

#endif
