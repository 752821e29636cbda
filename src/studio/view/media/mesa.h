/* Compressed textures, decoded by Mesa's software OpenGL, which needs no display. */
#ifndef SHIPDIFF_STUDIO_VIEW_MEDIA_MESA_H
#define SHIPDIFF_STUDIO_VIEW_MEDIA_MESA_H

#include "studio/view/media/texture.h"

/* `pixels` is from picture_make, and `bytes` holds the whole texture. Rows keep their order. */
MUST_CHECK bool mesa_decode(Texture texture, const uint8_t *bytes, Pixel *pixels, Work *work,
                            Error *error);

#endif
