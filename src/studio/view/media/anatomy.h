/*
 * A picture's file, sorted without decoding it: its coded pixels, and the traits that also bear on
 * how it looks or is placed. What is in neither, such as a comment or a date, does not matter.
 */
#ifndef SHIPDIFF_STUDIO_VIEW_MEDIA_ANATOMY_H
#define SHIPDIFF_STUDIO_VIEW_MEDIA_ANATOMY_H

#include <string.h>

#include "core/base/binary.h"
#include "studio/view/media/texture.h"
#include "studio/view/viewer.h"

/* Starts zeroed, but for `lines`. */
typedef struct {
    Rendering *lines; /* gets a line for each trait, unless it is NULL */
    Buffer traits;
    Buffer coded; /* all that the pixels are decoded from, but for `later` */
    Buffer later; /* the frames, mip levels, faces and layers that are not shown */
    /* picture_decode loses nothing of `coded`, so another coding can be proved equal. */
    bool decodes_exactly;
    /* The first image of a texture's file. */
    Texture texture;
    Buffer image;
} Anatomy;

/* False if the file is damaged. */
typedef bool AnatomyReader(Cursor file, Anatomy *anatomy);

/* Each of these two picks one of those below it, by the first bytes. */
AnatomyReader anatomy_picture, anatomy_texture;
AnatomyReader anatomy_png, anatomy_jpeg, anatomy_gif, anatomy_webp, anatomy_bmp, anatomy_tga;
AnatomyReader anatomy_dds, anatomy_ktx1, anatomy_ktx2;

/* A trait that the words spell in full. */
PRINTF_LIKE(3, 4) void anatomy_say(Anatomy *anatomy, const char *name, const char *format, ...);
/* A trait that is shown as text or in hex if it is short, else by its size and checksum. */
void anatomy_keep(Anatomy *anatomy, const char *name, const uint8_t *bytes, size_t size);
/* Makes a trait of a chunk that goes by four letters. */
void anatomy_keep_chunk(Anatomy *anatomy, const uint8_t type[4], const uint8_t *bytes, size_t size);
void anatomy_keep_exif(Anatomy *anatomy, const uint8_t *bytes, size_t size);
/* Makes traits of `later`, under this name, and of what the cursor has left. */
void anatomy_finish(Anatomy *anatomy, const char *later_name, Cursor *file);
void anatomy_free(Anatomy *anatomy);

/* A Viewer's `prove_cosmetic`, for the files that `read` knows. */
MUST_CHECK bool anatomy_prove(AnatomyReader *read, const Subject sides[SIDE_COUNT],
                              Cosmetic *cosmetic, Work *work, Error *error);

static inline bool bytes_start_with(const uint8_t *bytes, size_t size, const char *mark)
{
    return size >= strlen(mark) && memcmp(bytes, mark, strlen(mark)) == 0;
}

#endif
