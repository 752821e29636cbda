/* Decoding a picture. The decoder has had overflows, so it runs in a process of its own. */
#ifndef SHIPDIFF_STUDIO_INSPECT_PICTURE_H
#define SHIPDIFF_STUDIO_INSPECT_PICTURE_H

#include "core/io/source.h"

enum {
    PICTURE_LIMIT_PIXELS = 4096 * 4096,
    PICTURE_LIMIT_MIB = 80,
    PICTURE_PEEK_BYTES = 12,
    PICTURE_CAPTION_BYTES = 48
};

typedef struct {
    uint8_t red, green, blue, alpha;
} Pixel;

/* Starts zeroed. */
typedef struct {
    uint32_t width, height;
    const Pixel *pixels; /* row by row, from the top */
    /* How the lower 8 bits of 16 differ from the upper, pixel by pixel; NULL if nowhere. */
    const Pixel *fine;
    struct Decoded *memory;
    bool first_frame; /* the file may hold more */
    bool rounded;     /* the file has 16 bits for each channel */
    /* A chart has one, such as "0 to 1.5 s". Its size in pixels and its shape then mean nothing. */
    char caption[PICTURE_CAPTION_BYTES];
} Picture;

/* PNG, JPEG, GIF, WebP and BMP go by their first bytes. TGA has no mark, and goes by its name. */
bool picture_recognise(const uint8_t head[PICTURE_PEEK_BYTES], const char *name);
/* Of an animation, the first frame. Damage, or a picture past a limit, is an ERROR_FORMAT. */
MUST_CHECK bool picture_decode(Source *source, Picture *picture, Work *work, Error *error);
/* The same in two steps. */
MUST_CHECK bool picture_read(Source *source, Buffer *file, Work *work, Error *error);
MUST_CHECK bool picture_decode_bytes(const Buffer *file, Picture *picture, Work *work,
                                     Error *error);
/* A transparent picture, for the caller or its child to fill. It checks the size. */
MUST_CHECK bool picture_make(uint32_t width, uint32_t height, Picture *picture, Pixel **pixels,
                             Error *error);
/* Whether, at equal sizes, they differ in the lower 8 bits of 16. */
bool picture_fine_bits_differ(const Picture *old, const Picture *new);
void picture_free(Picture *picture);

#endif
