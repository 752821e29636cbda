/* Pixels as a graphics card takes them, with no file around them. */
#ifndef SHIPDIFF_STUDIO_VIEW_MEDIA_TEXTURE_H
#define SHIPDIFF_STUDIO_VIEW_MEDIA_TEXTURE_H

#include "studio/inspect/picture.h"

typedef enum {
    TEXTURE_UNKNOWN,
    /* Channels in the order of their bytes, little-endian. The number counts the pixel's bits. */
    TEXTURE_A8,
    TEXTURE_L8,
    TEXTURE_LA16,
    TEXTURE_R8,
    TEXTURE_RG16,
    TEXTURE_RGB24,
    TEXTURE_BGR24,
    TEXTURE_RGBA32,
    TEXTURE_ARGB32,
    TEXTURE_BGRA32,
    TEXTURE_RGBX32,
    TEXTURE_BGRX32,
    TEXTURE_R16,
    TEXTURE_RG32,
    TEXTURE_RGB48,
    TEXTURE_RGBA64,
    /* One little-endian word, from its highest bits. */
    TEXTURE_RGB565,
    TEXTURE_RGBA4444,
    TEXTURE_ARGB4444,
    TEXTURE_RGBA5551,
    TEXTURE_ARGB1555,
    TEXTURE_ABGR2101010,
    /* What lies outside 0 to 1 is clipped. */
    TEXTURE_R_HALF,
    TEXTURE_RG_HALF,
    TEXTURE_RGB_HALF,
    TEXTURE_RGBA_HALF,
    TEXTURE_R_FLOAT,
    TEXTURE_RG_FLOAT,
    TEXTURE_RGB_FLOAT,
    TEXTURE_RGBA_FLOAT,
    TEXTURE_RGB9E5,
    /* Blocks. */
    TEXTURE_DXT1,
    TEXTURE_DXT1_RGB, /* black where DXT1 is transparent */
    TEXTURE_DXT3,
    TEXTURE_DXT5,
    TEXTURE_BC4,
    TEXTURE_BC4_SIGNED,
    TEXTURE_BC5,
    TEXTURE_BC5_SIGNED,
    TEXTURE_BC6H,
    TEXTURE_BC6H_SIGNED,
    TEXTURE_BC7,
    TEXTURE_ETC1,
    TEXTURE_ETC2_RGB,
    TEXTURE_ETC2_RGBA1,
    TEXTURE_ETC2_RGBA8,
    TEXTURE_EAC_R,
    TEXTURE_EAC_R_SIGNED,
    TEXTURE_EAC_RG,
    TEXTURE_EAC_RG_SIGNED,
    /* In the order that OpenGL and Vulkan number them. */
    TEXTURE_ASTC_4X4,
    TEXTURE_ASTC_5X4,
    TEXTURE_ASTC_5X5,
    TEXTURE_ASTC_6X5,
    TEXTURE_ASTC_6X6,
    TEXTURE_ASTC_8X5,
    TEXTURE_ASTC_8X6,
    TEXTURE_ASTC_8X8,
    TEXTURE_ASTC_10X5,
    TEXTURE_ASTC_10X6,
    TEXTURE_ASTC_10X8,
    TEXTURE_ASTC_10X10,
    TEXTURE_ASTC_12X10,
    TEXTURE_ASTC_12X12,
    TEXTURE_FORMAT_COUNT
} TextureFormat;

/* One image: a single mip level, face and layer, with nothing between its rows. */
typedef struct {
    TextureFormat format;
    uint32_t width, height;
    bool bottom_up; /* its first row is the lowest, as in Unity */
} Texture;

const char *texture_format_name(TextureFormat format);
/* Its bytes: 0 for TEXTURE_UNKNOWN, and UINT64_MAX if they are past counting. */
uint64_t texture_size(Texture texture);
/*
 * Bytes after the image are ignored. Too few, an unknown format, a size past the limit of pictures
 * or a decoder that is not installed is an ERROR_FORMAT. Free `picture` even then.
 */
MUST_CHECK bool texture_decode(Texture texture, const uint8_t *bytes, size_t size, Picture *picture,
                               Work *work, Error *error);

#endif
