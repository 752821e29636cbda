/* Decoding a picture. The decoder has had overflows, so it runs in a process of its own. */
#ifndef SHIPDIFF_STUDIO_INSPECT_PICTURE_H
#define SHIPDIFF_STUDIO_INSPECT_PICTURE_H

#include "core/io/source.h"

enum {
    PICTURE_LIMIT_PIXELS = 4096 * 4096,
    PICTURE_LIMIT_MIB = 80,
    PICTURE_PEEK_BYTES = 10
};

typedef struct {
    uint8_t red, green, blue, alpha;
} Pixel;

/* Starts zeroed. */
typedef struct {
    uint32_t width, height;
    const Pixel *pixels; /* row by row, from the top */
    struct Decoded *memory;
    bool first_frame; /* the file may hold more */
    bool rounded;     /* the file has 16 bits for each channel */
} Picture;

/* PNG, JPEG, GIF and BMP go by their first bytes. TGA has no mark, and goes by its name. */
bool picture_recognise(const uint8_t head[PICTURE_PEEK_BYTES], const char *name);
/* Of an animation, the first frame. Damage, or a picture past a limit, is an ERROR_FORMAT. */
MUST_CHECK bool picture_decode(Source *source, Picture *picture, Work *work, Error *error);
void picture_free(Picture *picture);

#endif
